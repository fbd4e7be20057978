#include "world/islands.h"

#include "model/snapshot.h"
#include "solve/island_solver.h"
#include "solve/study/explicit.h"
#include "world/fallbacks.h"
#include "world/step_control.h"

enum {
    MOST_HALVINGS = 5,
    MOST_IMPACT_STEPS = 6,
    MOST_SHOCK_STEPS = 128,
    /* An island with fewer tets or contacts than this is one task; a larger one gets the threads.
     */
    LARGE_ISLAND = 4 * SIM_PATCH_TETS,
};

/* A solve that ran out of iterations within this factor of its tolerance is not worth repeating. */
static const double NEAR_ENOUGH = 3;

/* An error as large as the motion itself is no answer, and a fifth of that would wreck the next. */
static const double USELESS_RESIDUAL = 1, WILD_RESIDUAL = 0.2;

/* A flex that is hit faster than this [m/s] rings, and bounces, only if steps are short enough to
 * turn its slowest vibration through at most RINGING [rad]. One that would need more than STIFFEST
 * such steps is left to its restitution. */
static const double IMPACT_SPEED = 0.5, RINGING = 1.5, STIFFEST = 16;

/* Nor may an impact crush it by more than this share of its size in a step. */
static const double CRUSHING = 0.12;

/* A solid that arrives faster than its own sound is not stopped from the front: each layer must
 * meet the obstacle for itself. So it may travel only this share of its depth in a step. */
static const double SHOCK_TRAVEL = 0.25;

/* The forces of a turning frame are explicit, so a soft piece may turn this much in a step [rad].
 */
static const double MOST_TURN = 0.6;

static uint32_t place_of(const sim_side *side, const sim_pieces *pieces)
{
    const sim_piece *piece = side->piece;
    return sim_side_moves(side) && piece->solver_index < pieces->count &&
                   pieces->items[piece->solver_index] == piece
               ? piece->solver_index
               : FEM_NONE;
}

/* They are copied only if they are out of order. */
static sim_contact *sort_contacts(const sim_contacts *contacts, const fem_groups *groups,
                                  sim_islands *islands)
{
    size_t count = groups->start[islands->count], ordered = 0;
    while (ordered < count && groups->members[ordered] == ordered)
        ordered++;
    if (count > 0 && ordered == count)
        return contacts->items;
    sim_contact *sorted = fem_pool_adopt(&islands->pool, fem_resize(NULL, count, sizeof *sorted));
    for (size_t c = 0; c < count; c++)
        sorted[c] = contacts->items[groups->members[c]];
    return sorted;
}

sim_islands sim_islands_find(const sim_pieces *pieces, const sim_contacts *contacts)
{
    uint32_t *sets = fem_sets_new(pieces->count), *labels = FEM_NEW(uint32_t, contacts->count);
    for (uint32_t p = 0; p < pieces->count; p++)
        pieces->items[p]->solver_index = p;
    for (size_t c = 0; c < contacts->count; c++) {
        uint32_t a = place_of(&contacts->items[c].sides[0], pieces),
                 b = place_of(&contacts->items[c].sides[1], pieces);
        labels[c] = FEM_MIN(a, b);
        if (a != FEM_NONE && b != FEM_NONE)
            fem_sets_join(sets, a, b);
    }
    sim_islands islands = {.count = fem_sets_number(sets, pieces->count)};
    for (size_t c = 0; c < contacts->count; c++)
        if (labels[c] != FEM_NONE)
            labels[c] = sets[labels[c]];
    fem_groups by_piece = fem_groups_by_label(sets, pieces->count, islands.count);
    fem_groups by_contact = fem_groups_by_label(labels, contacts->count, islands.count);
    sim_piece **sorted_pieces = FEM_TAKE(&islands.pool, sim_piece *, pieces->count);
    sim_contact *sorted_contacts = sort_contacts(contacts, &by_contact, &islands);
    for (size_t p = 0; p < pieces->count; p++)
        sorted_pieces[p] = pieces->items[by_piece.members[p]];
    islands.items = FEM_TAKE(&islands.pool, sim_island, islands.count);
    for (size_t i = 0; i < islands.count; i++)
        islands.items[i] =
            (sim_island){.pieces = sorted_pieces + by_piece.start[i],
                         .piece_count = by_piece.start[i + 1] - by_piece.start[i],
                         .contacts = sorted_contacts + by_contact.start[i],
                         .contact_count = by_contact.start[i + 1] - by_contact.start[i]};
    fem_groups_free(&by_piece);
    fem_groups_free(&by_contact);
    fem_free(labels);
    fem_free(sets);
    return islands;
}

/* The speed that a rigid piece, heavier than the flex, gets from it in a step [m/s]. Such a blow
 * lasts many steps, and is no less violent at the moment when the piece stands still. */
static double recoil(const sim_contact *contact, const sim_piece *flex, double step)
{
    const sim_piece *other = contact->sides[contact->sides[0].piece == flex].piece;
    if (!other || other->flex || other->motion_type != SIM_DYNAMIC || other->mass <= flex->mass)
        return 0;
    const sim_piece *keeper = contact->sides[sim_contact_owner(contact)].piece;
    fem_vec3 force = {0};
    for (size_t i = 0; i < keeper->contact_cache.count; i++)
        if (keeper->contact_cache.items[i].other == (keeper == other ? flex : other)->id)
            force = fem_add(force, keeper->contact_cache.items[i].force);
    return fem_length(force) * step / other->mass;
}

static double steps_for_impact(const sim_contact *contact, double step)
{
    const sim_piece *softer = NULL;
    double mass = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        const sim_piece *piece = contact->sides[s].piece;
        if (piece && piece->flex && (!softer || piece->frequency < softer->frequency))
            softer = piece;
        if (piece && piece->motion_type == SIM_DYNAMIC)
            mass = fem_min(mass, piece->mass);
    }
    if (!softer || contact->max_force > 0 || softer->frequency * step / RINGING > STIFFEST)
        return 1;
    /* A light thing moves the solid as a whole only in proportion. */
    double approach = -sim_contact_velocity(contact).x;
    double speed = approach * sqrt(fem_min(mass / softer->mass, 1));
    if (speed < IMPACT_SPEED || approach * step < contact->gap.x)
        return recoil(contact, softer, step) > 2 * IMPACT_SPEED ? softer->frequency * step / RINGING
                                                                : 1;
    double crushing =
        fem_min(speed * step, speed / softer->frequency) / (CRUSHING * softer->bounding_radius);
    return fem_max(softer->frequency * step / RINGING, crushing);
}

/* The thickness of the slab whose mass is spread as the piece's is along a direction [m]. */
static double depth_along(const sim_piece *piece, fem_vec3 direction)
{
    const sim_piece_state *state = &piece->state;
    fem_vec3 own = fem_mat_apply_transposed(state->rotation, direction);
    double spread =
        fem_mat_trace(state->inertia) / 2 - fem_dot(own, fem_mat_apply(state->inertia, own));
    return sqrt(12 * fem_max(spread, 0) / piece->mass);
}

/* The floor holds every vertex back, and a shell has no layers. */
static double steps_for_shock(const sim_contact *contact, double step)
{
    const sim_piece *pieces[2] = {contact->sides[0].piece, contact->sides[1].piece};
    if (!pieces[0] || !pieces[1] || contact->max_force > 0)
        return 1;
    fem_vec3 normal = contact->axes.row[0];
    double approach =
        fem_dot(normal, fem_sub(pieces[1]->state.velocity, pieces[0]->state.velocity));
    double needed = 1;
    for (int s = 0; s < 2 && approach * step > contact->gap.x; s++) {
        const sim_piece *piece = pieces[s], *other = pieces[1 - s];
        if (!piece->flex || piece->flex->model->face_count > 0)
            continue;
        double share =
            other->motion_type == SIM_DYNAMIC ? other->mass / (other->mass + piece->mass) : 1;
        if (approach * share > sim_piece_wave_speed(piece))
            needed = fem_max(needed, approach * step / (SHOCK_TRAVEL * depth_along(piece, normal)));
    }
    return needed;
}

/* How many steps the island needs for its impacts and its spin. */
static size_t steps_needed(const sim_island *island, double step)
{
    double needed = 1, shock = 1;
    for (size_t c = 0; c < island->contact_count; c++) {
        const sim_contact *contact = &island->contacts[c];
        needed = fem_max(needed, steps_for_impact(contact, step));
        shock = fem_max(shock, steps_for_shock(contact, step));
    }
    for (size_t p = 0; p < island->piece_count; p++) {
        double spin = fem_length(island->pieces[p]->state.spin);
        if (spin > 0.1 * island->pieces[p]->frequency)
            needed = fem_max(needed, spin * step / MOST_TURN);
    }
    return (size_t)ceil(
        fem_max(fem_min(needed, MOST_IMPACT_STEPS), fem_min(shock, MOST_SHOCK_STEPS)));
}

typedef struct {
    const sim_surroundings *around;
    double time, step;
    int depth; /* how often the world's step has been divided to get here */
} span;

static void advance_island(sim_island *island, span when);

/* Looks for contacts again in each part, in which the island may also fall apart. */
// NOLINTNEXTLINE(misc-no-recursion): at most MOST_HALVINGS deep
static void subdivide(sim_island *island, span when, sim_schedule schedule)
{
    const sim_world *world = when.around->world;
    sim_pieces own = {island->pieces, island->piece_count, island->piece_count}, all = {0};
    /* In the world's order, so that each pair of shapes keeps its sides and its features. */
    for (size_t p = 0, d = 0; p < own.count || d < when.around->kinematic.count;) {
        sim_piece *const *driven = when.around->kinematic.items;
        bool first = d == when.around->kinematic.count ||
                     (p < own.count && own.items[p]->body->index < driven[d]->body->index);
        FEM_PUSH(all, first ? own.items[p++] : driven[d++]);
    }
    sim_contact_generator generator = {when.around->settings, &world->joints, sim_collision_new(),
                                       &world->threads,       &island->stats, .step = when.step};
    sim_contacts contacts = {0};
    span inner = {when.around, when.time, 0, when.depth + 1};
    for (size_t part = 0; part < schedule.parts && !island->failed; part++) {
        inner.time += inner.step;
        inner.step = generator.step = sim_schedule_part(&schedule, part);
        double clock = fem_clock();
        generator.elapsed = inner.time - world->time;
        sim_generator_detect(&generator, all.items, all.count);
        sim_generator_contacts(&generator, &contacts);
        sim_islands islands = sim_islands_find(&own, &contacts);
        sim_stats_charge(&island->stats, SIM_TIME_DETECTION, &clock);
        for (size_t i = 0; i < islands.count; i++) {
            advance_island(&islands.items[i], inner);
            sim_stats_add(&island->stats, &islands.items[i].stats);
            island->failed |= islands.items[i].failed;
        }
        fem_pool_free(&islands.pool);
    }
    sim_collision_free(generator.collision);
    sim_generator_free(&generator);
    fem_free(contacts.items);
    fem_free(all.items);
}

static void step_stiffly(sim_island *island, span when)
{
    const sim_world *world = when.around->world;
    island->stats.steps_stiffened++;
    sim_pieces stiffened = sim_island_stiffen(island);
    island->failed = !sim_island_solve(island->pieces, island->piece_count, island->contacts,
                                       island->contact_count, when.around->settings, when.time,
                                       when.step, &world->threads, &island->stats)
                          .converged;
    sim_island_unstiffen(&stiffened);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void advance_island(sim_island *island, span when)
{
    const sim_world *world = when.around->world;
    sim_schedule schedule = {.parts = 1};
    if (when.depth == 0 && !when.around->settings->is_static && !when.around->settings->forced_step)
        schedule = sim_step_schedule(island->contacts, island->contact_count, when.step,
                                     steps_needed(island, when.step));
    if (schedule.parts > 1) {
        subdivide(island, when, schedule);
        return;
    }
    if (when.around->settings->integrator->explicit_method) {
        island->failed = !sim_explicit_advance(island, when.around->settings, when.time, when.step,
                                               &world->threads);
        return;
    }
    if (when.depth > 0)
        sim_snapshot_take(island->pieces, island->piece_count, SIM_BEFORE_SUBSTEP);
    sim_outcome outcome = sim_island_solve(island->pieces, island->piece_count, island->contacts,
                                           island->contact_count, when.around->settings, when.time,
                                           when.step, &world->threads, &island->stats);
    bool good =
        outcome.converged || outcome.residual <= NEAR_ENOUGH * when.around->settings->tolerance;
    island->stats.steps_near_tolerance += good && !outcome.converged;
    if (good)
        return;
    bool shortest = when.depth >= MOST_HALVINGS;
    bool last_resort =
        shortest && !(outcome.residual < WILD_RESIDUAL) && !when.around->settings->is_static;
    bool stiffen = (last_resort || !shortest) &&
                   sim_island_may_stiffen(island, when.around->settings->step_length, last_resort);
    if (shortest) {
        island->stats.steps_unconverged++;
        if (isfinite(outcome.residual))
            island->stats.worst_residual = fem_max(island->stats.worst_residual, outcome.residual);
        island->failed = !(outcome.residual < USELESS_RESIDUAL);
        if (!stiffen)
            return;
    }
    sim_snapshot_restore(island->pieces, island->piece_count,
                         when.depth > 0 ? SIM_BEFORE_SUBSTEP : SIM_BEFORE_SOLVE);
    island->stats.steps_subdivided += !shortest;
    if (stiffen)
        step_stiffly(island, when);
    else
        subdivide(island, when, sim_schedule_even(2, when.step));
}

typedef struct {
    FEM_LIST(sim_island *) groups;
    span when;
} batch;

static void island_task(void *context, size_t index)
{
    const batch *small = context;
    advance_island(small->groups.items[index], small->when);
}

static size_t size_of(const sim_island *island)
{
    size_t size = 8 * island->contact_count;
    for (size_t p = 0; p < island->piece_count; p++)
        if (island->pieces[p]->flex)
            size += island->pieces[p]->flex->model->tet_count +
                    8 * island->pieces[p]->flex->model->face_count;
    return size;
}

const sim_piece *sim_islands_advance(const sim_surroundings *around, sim_islands *islands,
                                     double step, sim_stats *stats)
{
    batch small = {.when = {around, around->world->time, step, 0}};
    for (size_t i = 0; i < islands->count; i++)
        if (size_of(&islands->items[i]) < LARGE_ISLAND)
            FEM_PUSH(small.groups, &islands->items[i]);
        else
            advance_island(&islands->items[i], small.when);
    fem_parallel_for(&around->world->threads, small.groups.count, island_task, &small);
    fem_free(small.groups.items);

    const sim_piece *failed = NULL;
    for (size_t i = islands->count; i-- > 0;) {
        sim_stats_add(stats, &islands->items[i].stats);
        if (islands->items[i].failed)
            failed = islands->items[i].pieces[0];
    }
    return failed;
}
