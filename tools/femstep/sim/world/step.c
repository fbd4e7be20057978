/* A substep of the world. sim_world_substep lists its stages, and README.md explains them. */
#include "constraint/cloth_failsafe.h"
#include "constraint/penalty.h"
#include "fracture/fracture.h"
#include "fracture/fragments.h"
#include "model/inversion.h"
#include "model/loads.h"
#include "model/snapshot.h"
#include "solve/cloth_frame.h"
#include "world/depth.h"
#include "world/events.h"
#include "world/islands.h"
#include "world/sleep.h"

enum { MAX_RETAKES = 3 };   /* of a substep, for contacts that were missed */
enum { MAX_OVERLOADS = 6 }; /* and for joints that broke, or blasts that did too much */

typedef struct {
    sim_world *world;
    const sim_settings *settings;
    double time, step; /* [s] */
    sim_pieces all, awake, kinematic;
    sim_contact_generator generator;
    sim_contacts contacts;
    sim_contacts links; /* where islands have run into each other */

    sim_islands islands;
    sim_ejections ejections;
    sim_blast_pulse blast;
    size_t applied; /* of the world's splits */

    double clock;
    sim_result result;
} substep;

static void charge(substep *s, sim_activity activity)
{
    sim_stats_charge(&s->world->stats, activity, &s->clock);
}

static void fail(substep *s, sim_status status, const sim_body *body)
{
    if (s->result.status == SIM_OK)
        s->result = (sim_result){status, body->index, s->time};
}

/* Releases the grips, and the frozen bodies, that are due before the middle of the substep. */
static void release_grips(substep *s)
{
    for (size_t b = 0; b < s->world->bodies.count; b++) {
        sim_body *body = s->world->bodies.items[b];
        double time = fem_min(s->time + s->step / 2, body->loading.horizon);
        size_t released = sim_boundary_released(body, time);
        bool frozen = sim_body_is_frozen(body);
        body->state.grip_time = time;
        if (frozen && !sim_body_is_frozen(body)) {
            sim_body_launch(body);
            body->state.has_stepped = false;
        }
        for (size_t p = 0;
             p < body->pieces.count && !frozen && released != body->state.released_count; p++) {
            sim_bodies_wake(&s->world->bodies, body->pieces.items[p]);
            sim_boundary_apply(body->pieces.items[p], time);
        }
        body->state.released_count = released;
    }
}

/* Applies the splits that a trigger finds. Returns whether there were any. */
static bool fracture(substep *s, void (*trigger)(sim_fracture_query *query))
{
    sim_world *world = s->world;
    if (s->settings->is_static)
        return false;
    trigger(&(sim_fracture_query){&world->bodies, &s->contacts, s->settings->gravity, s->time,
                                  s->step, &world->threads, &world->splits, &s->ejections});
    bool any = s->applied < world->splits.list.count;
    double step = s->settings->step_length / (double)sim_world_substeps(s->settings);
    world->arena.recycles = false; /* new pieces outlast the step */
    for (; s->applied < world->splits.list.count; s->applied++) {
        const fem_split *split = &world->splits.list.items[s->applied];
        if (!sim_split_apply(&world->bodies, split, step))
            fail(s, SIM_BAD_SPLIT, world->bodies.items[split->body]);
    }
    world->arena.recycles = true;
    if (any)
        sim_bodies_list_pieces(&world->bodies, &s->all);
    charge(s, SIM_TIME_FRACTURE);
    return any;
}

static double load_span(const substep *s)
{
    return s->settings->is_static ? HUGE_VAL : s->step;
}

static void apply_loads(substep *s)
{
    for (size_t b = 0; b < s->world->bodies.count; b++)
        if (s->world->bodies.items[b]->state.enabled)
            sim_loads_apply(s->world->bodies.items[b], s->time, load_span(s));
}

static void count_loads(substep *s)
{
    for (size_t p = 0; p < s->awake.count; p++)
        sim_loads_count(s->awake.items[p], s->step);
}

static void remove_loads(substep *s)
{
    for (size_t b = 0; b < s->world->bodies.count; b++)
        sim_loads_remove(s->world->bodies.items[b]);
}

static void prepare_bodies(substep *s)
{
    bool blasted = !s->settings->is_static && sim_blast_acts(&s->world->blasts, s->time, s->step);
    for (size_t b = 0; b < s->world->bodies.count; b++) {
        sim_body *body = s->world->bodies.items[b];
        sim_boundary_advance(body, s->time, s->step, s->settings->is_static);
        body->timed_acceleration = sim_loads_acceleration(body, s->time, load_span(s));
        bool stirred = blasted || sim_loads_change(body, s->time, s->step);
        for (size_t p = 0; p < body->pieces.count && stirred; p++)
            sim_bodies_wake(&s->world->bodies, body->pieces.items[p]);
    }
}

static void prepare_pieces(substep *s)
{
    for (size_t p = 0; p < s->all.count; p++) {
        sim_piece *piece = s->all.items[p];
        s->world->stats.steps_recovering += sim_inversion_update(piece, s->step);
        sim_cloth_recentre(piece);
        if (sim_piece_is_awake(piece) && sim_piece_realign(piece, s->step))
            sim_pins_orient(piece);
        if (piece->motion_type == SIM_KINEMATIC) {
            FEM_PUSH(s->kinematic, piece);
            sim_kinematic_advance(piece, s->time, s->step);
        }
    }
    sim_penalty_track_peak(&s->all, s->settings, &s->world->threads, &s->world->stats);
    apply_loads(s);
    sim_energy_supply(&s->world->energy, &s->all, s->settings->gravity,
                      sim_joints_target_speed(&s->world->joints), s->step);
    remove_loads(s);
}

/* Viscous drag is an exact decay. Half a step of it comes before the solve and half after (Strang
 * splitting), which is of second order with any integrator. */
static void apply_half_drag(substep *s)
{
    for (size_t p = 0; p < s->all.count; p++) {
        sim_piece *piece = s->all.items[p];
        if (piece->body->asset->materials.drag == 0)
            continue;
        double left = exp(-piece->body->asset->materials.drag * (s->step / 2));
        sim_piece_scale_motion(piece, left);
        for (size_t n = 0; piece->flex && n < piece->flex->model->row_count; n++)
            piece->flex->state.d[n] *= (float)left;
    }
}

/* Sleeping pieces are not tested against each other, so detection repeats while any wakes. */
static void update_contacts(substep *s)
{
    do {
        sim_generator_update(&s->generator, s->all.items, s->all.count);
        sim_generator_contacts(&s->generator, &s->contacts);
    } while (sim_wake_touched(&s->world->bodies, &s->contacts));
    charge(s, SIM_TIME_DETECTION);
}

static void detect_contacts(substep *s)
{
    sim_generator_detect(&s->generator, s->all.items, s->all.count);
    sim_generator_contacts(&s->generator, &s->contacts);
    if (sim_wake_touched(&s->world->bodies, &s->contacts))
        update_contacts(s);
    charge(s, SIM_TIME_DETECTION);
}

static void note_initial_overlap(substep *s)
{
    sim_world *world = s->world;
    for (size_t c = 0; c < s->contacts.count; c++) {
        const sim_contact *contact = &s->contacts.items[c];
        for (int side = 0; side < 2 && !sim_contact_is_joint(contact) && contact->stiffness == 0;
             side++) {
            const sim_piece *piece = contact->sides[side].piece;
            if (sim_side_moves(&contact->sides[side]) && !piece->body->state.has_stepped &&
                -contact->gap.x > fem_max(world->warnings.overlap,
                                          fem_min(1e-3, 0.02 * piece->bounding_radius))) {
                world->warnings.overlap = -contact->gap.x;
                world->warnings.overlapping = piece->body->index;
            }
        }
    }
    for (size_t p = 0; p < s->all.count; p++)
        s->all.items[p]->body->state.has_stepped = true;
}

/* The fragments then meet the impact with all their momentum. */
static void fracture_by_impact(substep *s)
{
    if (fracture(s, sim_fracture_by_impact))
        update_contacts(s);
    for (size_t e = 0; e < s->ejections.count; e++)
        sim_ejection_begin(&s->ejections.items[e], s->settings->gravity);
}

static void thaw_fragments(substep *s)
{
    size_t count = sim_fragments_thaw(&s->world->bodies, &s->contacts, s->step);
    s->world->stats.thawed += count;
    charge(s, SIM_TIME_FRACTURE);
    if (count > 0)
        update_contacts(s);
}

static void apply_blasts(substep *s)
{
    if (!s->settings->is_static)
        sim_blast_load(&s->blast, &s->world->blasts, &s->all, s->time, s->step);
    s->world->energy.supplied += s->blast.budget;
}

/* Steps the islands, but for those whose last solve stands. */
static void solve_islands(substep *s)
{
    s->awake.count = 0;
    for (size_t p = 0; p < s->all.count; p++)
        if (sim_piece_is_awake(s->all.items[p]))
            FEM_PUSH(s->awake, s->all.items[p]);
    sim_islands_renew(&s->islands, &s->awake, &s->contacts, &s->links);
    charge(s, SIM_TIME_DETECTION);
    const sim_piece *failed =
        sim_islands_advance(&(sim_step_context){s->world, s->settings, s->kinematic}, &s->islands,
                            s->step, &s->world->stats);
    if (failed)
        fail(s, SIM_NO_SOLUTION, failed->body);
    s->clock = fem_clock();
}

/* Detects all contacts again, and keeps the missed points from `first` on. Returns where those then
 * begin. */
static size_t detect_again(substep *s, size_t first)
{
    sim_contact_points *points = &s->generator.points;
    size_t count = points->count - first;
    sim_contact_point *missed = fem_copy(points->items + first, count, sizeof *missed);
    detect_contacts(s);
    for (size_t i = 0; i < count; i++)
        FEM_PUSH(*points, missed[i]);
    sim_generator_contacts(&s->generator, &s->contacts);
    fem_free(missed);
    return points->count - count;
}

/* Looks for collisions that no contact foresaw, and rejects the islands that they concern. */
static bool find_missed_contacts(substep *s)
{
    const sim_contact_points *points = &s->generator.points;
    size_t known = points->count;
    sim_generator_find_missed(&s->generator);
    for (size_t t = known; t < points->count; t++)
        for (int side = 0; side < 2; side++)
            sim_islands_reject(&s->islands,
                               s->generator.pieces[points->items[t].sides[side].shape]);
    bool any = points->count > known ||
               sim_islands_link(&(sim_step_context){s->world, s->settings, s->kinematic},
                                &s->islands, &s->links, &s->world->stats);
    charge(s, SIM_TIME_DETECTION);
    return any;
}

/* Contacts are made from the pieces as they were at the start, so the islands that stand go back
 * too, and then forward again. */
static void retake_for_missed_contacts(substep *s)
{
    size_t detected = s->generator.points.count;
    for (int retakes = 0;
         retakes < MAX_RETAKES && s->result.status == SIM_OK && find_missed_contacts(s);
         retakes++) {
        sim_islands_for_standing(&s->islands, sim_snapshot_take, SIM_AFTER_SOLVE);
        sim_snapshot_restore(s->awake.items, s->awake.count, SIM_BEFORE_SOLVE);
        sim_generator_contacts(&s->generator, &s->contacts);
        if (sim_wake_touched(&s->world->bodies, &s->contacts)) {
            detected = detect_again(s, detected);
            sim_islands_free(&s->islands);
        }
        sim_islands_for_standing(&s->islands, sim_snapshot_restore, SIM_AFTER_SOLVE);
        s->world->stats.steps_retaken++;
        solve_islands(s);
    }
}

static void retake(substep *s)
{
    sim_generator_contacts(&s->generator, &s->contacts);
    s->world->stats.steps_retaken++;
    sim_islands_free(&s->islands);
    solve_islands(s);
    retake_for_missed_contacts(s);
}

/* A joint that breaks has not held in this substep, and a blast does no more work than it may. */
static void retake_for_overloads(substep *s)
{
    for (int retakes = 1;
         retakes <= MAX_OVERLOADS + 1 && s->result.status == SIM_OK && !s->settings->is_static;
         retakes++) {
        if ((!sim_blast_limit(&s->blast) &&
             !sim_events_break_joints(s->world, &s->awake, s->step, retakes >= MAX_OVERLOADS)) ||
            retakes > MAX_OVERLOADS)
            return;
        sim_snapshot_restore(s->awake.items, s->awake.count, SIM_BEFORE_SOLVE);
        retake(s);
    }
}

static void check_energy(substep *s)
{
    if (s->settings->is_static || s->result.status != SIM_OK)
        return;

    const sim_piece *failed =
        sim_energy_check(&s->world->energy, &s->all, s->settings->iterations == 0, s->time > 0);
    if (failed)
        fail(s, SIM_BLOW_UP, failed->body);
}

static void note_trouble(sim_warnings *warnings, const sim_trouble *trouble)
{
    if (trouble->stalled)
        warnings->stalled = trouble->stalled->index;
    if (trouble->crossed) {
        warnings->crossed = trouble->crossed->index;
        warnings->crossing = trouble->crossing;
    }
}

/* If to undo the crossings strains a cloth much, goes back and takes shorter steps. */
static void undo_crossings(substep *s)
{
    sim_trouble trouble = {0};
    if (s->result.status == SIM_OK)
        s->world->stats.crossings_undone += sim_cloth_failsafe(&s->generator, &trouble);
    if (trouble.strained > 1 && sim_depth_is_judged(s->settings) && !s->settings->forced_step) {
        sim_snapshot_restore(s->awake.items, s->awake.count, SIM_BEFORE_SOLVE);
        for (size_t p = 0; p < s->awake.count; p++)
            if (sim_cloth_is_guarded(s->awake.items[p], s->settings))
                s->awake.items[p]->state.solve_limit = SIM_RETRY_SHARE * s->step;
        retake(s);
        trouble = (sim_trouble){0};
    }
    note_trouble(&s->world->warnings, &trouble);
    for (size_t i = 0; i < s->islands.count; i++)
        note_trouble(&s->world->warnings, &s->islands.items[i].trouble);
}

/* A contact that gave way is no trouble in a substep where something then breaks. */
static void fracture_by_stress(substep *s)
{
    if (fracture(s, sim_fracture_by_stress))
        return;
    for (size_t i = 0; i < s->islands.count; i++) {
        const sim_body *const *crushed = s->islands.items[i].trouble.crushed;
        for (int side = 0; side < 2 && crushed[0]; side++)
            s->world->warnings.crushed[side] = crushed[side] ? crushed[side]->index : FEM_NONE;
    }
}

static void update_sleep(substep *s, bool may_sleep)
{
    for (size_t i = 0; i < s->islands.count && !s->settings->no_sleep; i++)
        sim_sleep_update(&s->islands.items[i], s->time, s->step, may_sleep);
}

/* A kinematic piece arrives with the velocity that took it there. */
static void finish_motion(substep *s)
{
    for (size_t p = 0; p < s->kinematic.count; p++) {
        sim_piece_state *state = &s->kinematic.items[p]->state, before = *state;
        sim_kinematic_advance(s->kinematic.items[p], s->time + s->step, s->step);
        state->velocity = before.velocity;
        state->spin = before.spin;
    }
    for (size_t p = 0; p < s->awake.count; p++)
        s->awake.items[p]->nodes_saved = false;
    charge(s, SIM_TIME_DETECTION);
}

static void eject_fragments(substep *s)
{
    for (size_t e = 0; e < s->ejections.count; e++)
        sim_ejection_apply(&s->ejections.items[e], s->settings->gravity);
}

static void freeze_fragments(substep *s)
{
    s->world->stats.frozen += sim_fragments_freeze(&s->world->bodies, s->step);
    charge(s, SIM_TIME_FRACTURE);
}

static sim_result close_substep(substep *s)
{
    for (size_t e = 0; e < s->ejections.count; e++)
        sim_ejection_free(&s->ejections.items[e]);
    fem_free(s->ejections.items);
    fem_free(s->blast.pieces.items);
    sim_islands_free(&s->islands);
    sim_generator_free(&s->generator);
    sim_contacts_free(&s->contacts);
    sim_contacts_free(&s->links);
    fem_free(s->kinematic.items);
    fem_free(s->awake.items);
    fem_free(s->all.items);
    return s->result;
}

sim_result sim_world_substep(sim_world *world, const sim_settings *settings, double length,
                             bool may_sleep)
{
    substep s = {world,
                 settings,
                 world->time,
                 length,
                 .generator = {settings, &world->joints, world->collision, &world->threads,
                               &world->stats, .step = length, .keeps_manifolds = true},
                 .applied = world->splits.list.count,

                 .clock = fem_clock()};
    sim_bodies_list_pieces(&world->bodies, &s.all);
    release_grips(&s);
    fracture(&s, sim_fracture_timed);
    prepare_bodies(&s);
    prepare_pieces(&s);
    apply_half_drag(&s);
    detect_contacts(&s);
    note_initial_overlap(&s);
    fracture_by_impact(&s);
    thaw_fragments(&s);
    apply_loads(&s);
    apply_blasts(&s);
    solve_islands(&s);
    retake_for_missed_contacts(&s);
    retake_for_overloads(&s);
    undo_crossings(&s);
    count_loads(&s);
    check_energy(&s);
    if (s.result.status != SIM_OK)
        return close_substep(&s);
    sim_events_add_impacts(world, &s.awake);
    apply_half_drag(&s);
    update_sleep(&s, may_sleep);
    finish_motion(&s);
    eject_fragments(&s);
    fracture_by_stress(&s);
    fracture(&s, sim_fracture_by_deformation);
    remove_loads(&s);
    freeze_fragments(&s);
    return close_substep(&s);
}
