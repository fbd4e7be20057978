#include "world/island_step.h"

#include "constraint/cloth_failsafe.h"
#include "model/snapshot.h"
#include "solve/island_solver.h"
#include "solve/study/explicit.h"
#include "world/depth.h"
#include "world/islands.h"
#include "world/step_control.h"

enum { MAX_UNSTABLE_SOLVES = 3 }; /* of one span: see constraint/geometric_stiffness.h */

typedef struct {
    sim_island *island;
    const sim_step_context *shared;
    size_t solves; /* spent so far */
    /* These are made when they are first needed. */
    sim_pieces all; /* the island's pieces and the kinematic ones */
    sim_collision *collision;
} stepper;

typedef struct {
    double time, step; /* [s] */
    sim_contacts contacts;
    bool is_part; /* of the world's step */
} span;

/* A span whose contacts the stepper has found itself. */
typedef struct {
    span when;
    sim_contact_generator generator;
    double searched; /* the step for which they were sought [s] */
} part;

static void advance(stepper *s, const span *whole);

/* The pieces are in the world's order, so that each pair of shapes keeps its sides and features. */
static sim_contact_generator generator_at(stepper *s, double time)
{
    const sim_island *island = s->island;
    const sim_pieces *kinematic = &s->shared->kinematic;
    for (size_t p = 0, k = 0;
         s->all.count == p + k && p + k < island->piece_count + kinematic->count;) {
        bool own = k == kinematic->count ||
                   (p < island->piece_count &&
                    island->pieces[p]->body->index < kinematic->items[k]->body->index);
        FEM_PUSH(s->all, own ? island->pieces[p++] : kinematic->items[k++]);
    }
    s->collision = s->collision ? s->collision : sim_collision_new();
    const sim_world *world = s->shared->world;
    return (sim_contact_generator){s->shared->settings, &world->joints,
                                   s->collision,        &world->threads,
                                   &s->island->stats,   .elapsed = time - world->time};
}

/* At most `length`, in equal parts of what is left. */
static double even_part(double length, double left)
{
    return length < left ? left / ceil(left / length - 1e-6) : left;
}

/* A heap takes every piece through each part for the sake of one, so its solves count for more. */
static double weight_of(const stepper *s)
{
    return fem_max((double)s->island->piece_count / SIM_FEW_PIECES, 1);
}

static bool has_spent_budget(const stepper *s)
{
    return s->shared->settings->budget > 0 && s->solves >= s->shared->settings->budget;
}

/* Whether solves are left for following impacts. */
static bool may_refine(const stepper *s)
{
    return (double)(s->solves + 1) * pow(weight_of(s), 2) <= SIM_STEP_BUDGET &&
           !has_spent_budget(s);
}

/* As sim_outcome has it. It widens as the budget is spent. */
static double allowed_depth(const stepper *s)
{
    return fem_max(1, 2 * (double)FEM_MAX(s->solves, 1) * weight_of(s) / SIM_STEP_BUDGET);
}

static double depth_solves_left(const stepper *s)
{
    if (has_spent_budget(s))
        return 0;
    return fem_max(SIM_MAX_STEPS / 2.0 / weight_of(s), SIM_HEAP_STEPS) - (double)s->solves;
}

static void detect(stepper *s, part *own, double time, double step)
{
    double clock = fem_clock();
    sim_generator_free(&own->generator);
    own->generator = generator_at(s, time);
    own->generator.step = own->searched = step;
    own->when = (span){time, step, own->when.contacts, .is_part = true};
    sim_generator_detect(&own->generator, s->all.items, s->all.count);
    sim_generator_contacts(&own->generator, &own->when.contacts);
    sim_stats_charge(&s->island->stats, SIM_TIME_DETECTION, &clock);
}

/* The contacts of a longer step serve, unless most of them are out of reach. */
static void shorten(stepper *s, part *own, double step)
{
    own->generator.step = own->when.step = step;
    if (step < SIM_RETRY_SHARE * own->searched)
        detect(s, own, own->when.time, step);
}

static void part_free(part *own)
{
    sim_generator_free(&own->generator);
    sim_contacts_free(&own->when.contacts);
}

static void undo_crossings(stepper *s, part *own)
{
    double clock = fem_clock();
    s->island->stats.crossings_undone += sim_cloth_failsafe(&own->generator, &s->island->trouble);
    sim_stats_charge(&s->island->stats, SIM_TIME_DETECTION, &clock);
}

static void mark_subdivided(const sim_island *island, bool subdivided)
{
    for (size_t p = 0; p < island->piece_count; p++)
        island->pieces[p]->subdivided = subdivided;
}

static double measure_depth(stepper *s, const span *when)
{
    double allowed = allowed_depth(s), clock = fem_clock();
    if (!sim_depth_is_unknown(s->island, &s->shared->kinematic, &when->contacts, allowed))
        return 0;
    s->island->strayed = true;
    sim_contact_generator generator = generator_at(s, when->time + when->step);
    double depth = sim_depth_measure(&generator, &s->all, &when->contacts, when->step, allowed);
    sim_stats_charge(&s->island->stats, SIM_TIME_DETECTION, &clock);
    return depth;
}

/* The last resort, for a step that no shorter one has solved. The island sits it out, and loses the
 * motion that made it so hard, as in an inelastic collision with all that it touches. */
static void stall(sim_island *island, const sim_contacts *contacts)
{
    fem_vec3 momentum = {0};
    double mass = 0;
    bool free = true;
    for (size_t c = 0; c < contacts->count; c++)
        free &= sim_side_moves(&contacts->items[c].sides[0]) &&
                sim_side_moves(&contacts->items[c].sides[1]);
    for (size_t p = 0; p < island->piece_count; p++) {
        const sim_piece *piece = island->pieces[p];
        free &= piece->motion_type == SIM_DYNAMIC || (piece->flex && piece->flex->pin_count == 0);
        momentum = fem_add(momentum, sim_piece_momentum(piece));
        mass += piece->mass;
    }
    fem_vec3 velocity = fem_scale(momentum, free / mass);
    for (size_t p = 0; p < island->piece_count; p++) {
        sim_piece *piece = island->pieces[p];
        sim_piece_scale_motion(piece, 0);
        piece->contact_cache.count = 0;
        piece->nodes_saved = false;
        bool dynamic = piece->motion_type == SIM_DYNAMIC;
        if (dynamic)
            piece->state.velocity =
                sim_piece_velocity_change(piece, fem_scale(velocity, piece->mass));
        for (size_t n = 0; piece->flex && n < piece->flex->model->row_count; n++) {
            bool moves = !dynamic && n < piece->flex->model->node_count;
            piece->flex->state.z[n] = piece->flex->state.u[n];
            piece->flex->state.d[n] = piece->flex->state.trend[n] =
                fem_float4_from(fem_scale(sim_piece_to_local(piece, velocity), moves));
        }
    }
    island->trouble.stalled = island->pieces[0]->body;
    for (size_t p = island->piece_count; p-- > 0;)
        if (island->pieces[p]->flex)
            island->trouble.stalled = island->pieces[p]->body;
    island->stats.steps_unconverged++;
}

/* Solves a span. A solve that gains energy counts as one that has not converged. */
static sim_outcome solve(stepper *s, const span *when)
{
    sim_island *island = s->island;
    const sim_settings *settings = s->shared->settings;
    sim_energy_bound bound =
        sim_energy_before(island->pieces, island->piece_count, settings, when->step);
    sim_outcome outcome = sim_island_solve(
        island->pieces, island->piece_count, when->contacts.items, when->contacts.count, settings,
        when->time, when->step, &s->shared->world->threads, &island->stats);
    /* Under a press that cannot be met there is no answer to converge to, and no step is short
     * enough to avoid its depth. */
    outcome.depth *= !outcome.crushed;
    outcome.converged |= outcome.crushed && outcome.residual < SIM_CRUSHED_RESIDUAL;
    if (outcome.converged &&
        sim_energy_exceeds(bound, island, outcome.work, &s->shared->world->threads)) {
        island->stats.steps_gaining++;
        outcome.converged = false;
        outcome.gained = true;
    }
    return outcome;
}

/* A force that is carried on from step to step acts as a spring, and may be what gave the energy.
 */
static void forget_forces(const sim_island *island)
{
    for (size_t p = 0; p < island->piece_count; p++)
        for (size_t c = 0; c < island->pieces[p]->contact_cache.count; c++)
            island->pieces[p]->contact_cache.items[c].force = fem_vec(0, 0, 0);
}

static bool is_divisible(const stepper *s, double step)
{
    return step * SIM_MAX_STEPS > s->shared->settings->step_length;
}

/* These give the share of a step with which to try again: 1 if it stands, and 0 if it cannot and no
 * try is left. */
static double depth_share(const stepper *s, double step, double depth)
{
    double allowed = allowed_depth(s);
    return depth > allowed && sim_depth_is_judged(s->shared->settings) && is_divisible(s, step) &&
                   depth_solves_left(s) >= 2
               ? fem_max(sqrt(allowed / depth) / 1.5, SIM_RETRY_SHARE)
               : 1;
}

static double retry_share(const stepper *s, double step, sim_outcome outcome)
{
    const sim_settings *settings = s->shared->settings;
    if (!outcome.converged)
        return step * SIM_MAX_STEPS * SIM_FAILED_SHORTER > settings->step_length &&
                       s->solves < SIM_MAX_STEPS
                   ? 0.5
                   : 0;
    double error = 0;
    for (size_t p = 0; p < s->island->piece_count; p++)
        if (step * s->island->pieces[p]->frequency > SIM_MIN_PHASE)
            error = fem_max(error, s->island->pieces[p]->impact_error);
    if (error > SIM_REJECTED_ERROR && may_refine(s) && is_divisible(s, step) &&
        sim_depth_is_judged(settings) && !settings->forced_step)
        return fem_max(1 / sqrt(error), SIM_RETRY_SHARE);
    return depth_share(s, step, outcome.depth);
}

static void note_crushing(sim_island *island, const sim_contact *contact)
{
    for (int s = 0; s < 2; s++) {
        const sim_piece *piece = contact->sides[s ^ sim_contact_owner(contact)].piece;
        island->trouble.crushed[s] = piece ? piece->body : NULL;
    }
    island->stats.steps_crushed++;
}

/* Goes back to the start of a span, but keeps what its solve has learnt of the joints' pull. */
static void restore_for_joints(sim_island *island, const span *when)
{
    for (size_t p = 0; p < island->piece_count; p++) {
        double found = island->pieces[p]->state.turning_stiffness;
        sim_snapshot_restore(&island->pieces[p], 1,
                             when->is_part ? SIM_BEFORE_SUBSTEP : SIM_BEFORE_SOLVE);
        island->pieces[p]->state.turning_stiffness = found;
    }
    island->stats.steps_retaken++;
}

/* The longest step, up to that of the span, that the controller allows. */
static double plan(stepper *s, const span *when)
{
    const sim_settings *settings = s->shared->settings;
    s->island->contacts = when->contacts.items;
    s->island->contact_count = when->contacts.count;
    if (settings->is_static || settings->forced_step || s->solves >= SIM_MAX_STEPS)
        return when->step;
    double length = sim_step_plan(s->island, settings, when->step,
                                  may_refine(s) && !settings->integrator->explicit_method);
    return length < 0.9 * when->step ? length : when->step;
}

static double next_length(const stepper *s, double left)
{
    return even_part(
        s->solves < SIM_MAX_STEPS ? sim_step_limit(s->island, may_refine(s)) : HUGE_VAL, left);
}

/* Ends a step that stands. If it is a part, and time is `left` after it, finds the next one. */
static void finish(stepper *s, part *parts, double left)
{
    if (!parts)
        return;
    undo_crossings(s, &parts[0]);
    if (left > 0)
        detect(s, &parts[1], parts[0].when.time + parts[0].when.step, next_length(s, left));
}

/* For a step that no shorter one has solved. With nothing in its way, an island has no solution if
 * it fails even from rest. One that touches itself has none only if it blows up from there. */
static bool has_no_solution(const span *when, sim_outcome outcome, bool from_rest)
{
    bool blown_up = !isfinite(outcome.residual);
    if (when->contacts.count == 0)
        return blown_up || (from_rest && !outcome.gained);
    for (size_t c = 0; c < when->contacts.count; c++)
        if (when->contacts.items[c].sides[0].piece != when->contacts.items[c].sides[1].piece)
            return false;
    return blown_up && from_rest;
}

/* Takes a step. Returns 0 if it stands, and otherwise goes back and returns a shorter length. The
 * contacts of the next part show how deep it has ended. */
static double attempt(stepper *s, const span *when, part *parts, double left)
{
    sim_island *island = s->island;
    const sim_settings *settings = s->shared->settings;
    s->solves++;
    if (settings->integrator->explicit_method) {
        island->failed = !sim_explicit_advance(island, settings, when->time, when->step,
                                               &s->shared->world->threads);
        finish(s, parts, island->failed ? 0 : left);
        return 0;
    }
    if (when->is_part)
        sim_snapshot_take(island->pieces, island->piece_count, SIM_BEFORE_SUBSTEP);
    sim_outcome outcome = solve(s, when);
    for (int tries = 0; tries < MAX_UNSTABLE_SOLVES && outcome.unstable; tries++) {
        restore_for_joints(island, when);
        outcome = solve(s, when);
    }
    sim_trouble trouble = island->trouble;
    double share = retry_share(s, when->step, outcome);
    if (share == 1) {
        sim_step_accept(island, settings, when->step, outcome.iterations);
        island->trouble.strained = 0;
        finish(s, parts, left);
        outcome.depth = fem_max(outcome.depth, sqrt(island->trouble.strained));
        if (!outcome.crushed)
            outcome.depth =
                fem_max(outcome.depth,
                        parts && left > 0
                            ? sim_depth_after(&when->contacts, &parts[1].when.contacts, when->step)
                            : measure_depth(s, when));
        share = depth_share(s, when->step, outcome.depth);
    }
    if (share == 1) {
        island->stats.steps_deep +=
            outcome.depth > allowed_depth(s) && sim_depth_is_judged(settings);
        if (outcome.crushed)
            note_crushing(island, outcome.crushed);
        return 0;
    }
    island->trouble = trouble;
    sim_snapshot_restore(island->pieces, island->piece_count,
                         when->is_part ? SIM_BEFORE_SUBSTEP : SIM_BEFORE_SOLVE);
    if (share == 0) {
        island->failed = has_no_solution(when, outcome, island->trouble.stalled != NULL);
        if (island->failed)
            return 0;
        stall(island, &when->contacts);
        finish(s, parts, left);
        return 0;
    }
    island->stats.steps_subdivided++;
    if (!outcome.converged)
        sim_energy_measure(island);
    if (outcome.gained)
        forget_forces(island);
    double length = (weight_of(s) > 1 ? SIM_RETRY_SHARE : share) * when->step;
    if (weight_of(s) == 1 || !outcome.converged)
        sim_step_reject(island, length);
    return length;
}

/* Covers a span in parts: one of at most `length`, and then as the controller allows. */
static void subdivide(stepper *s, const span *whole, double length)
{
    part parts[2] = {0};
    const span *when = &parts[0].when;
    double left = whole->step;
    detect(s, &parts[0], whole->time, even_part(length, left));
    while (left > 0 && !s->island->failed) {
        length = plan(s, when);
        if (length == when->step)
            length = attempt(s, when, parts, left - when->step);
        if (length > 0) {
            shorten(s, &parts[0], even_part(length, left));
            continue;
        }
        left -= when->step;
        part done = parts[0];
        parts[0] = parts[1];
        parts[1] = done;
    }
    part_free(&parts[0]);
    part_free(&parts[1]);
}

/* In a shorter step fewer pieces touch, so a heap falls into islands of its own. Each has the
 * budget that is left, and only those that need it are divided further. */
// NOLINTNEXTLINE(misc-no-recursion): the budget bounds it
static void advance_apart(stepper *s, const span *when)
{
    sim_island *heap = s->island;
    sim_pieces own = {heap->pieces, heap->piece_count, 0};
    sim_islands islands = sim_islands_find(&own, &when->contacts, &(sim_contacts){0});
    size_t before = s->solves;
    for (sim_island *island = islands.items; island < islands.items + islands.count; island++) {
        stepper inner = {island, s->shared, before, .collision = s->collision};
        island->trouble = heap->trouble;
        advance(&inner, &(span){when->time,
                                when->step,
                                {.items = island->contacts, island->contact_count},
                                true});
        s->solves = FEM_MAX(s->solves, inner.solves);
        heap->trouble = island->trouble;
        heap->failed |= island->failed;
        sim_stats_add(&heap->stats, &island->stats);
        fem_free(inner.all.items);
    }
    sim_islands_free(&islands);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void subdivide_heap(stepper *s, const span *whole, double first)
{
    part own = {0};
    for (double left = whole->step, length = first; left > 0 && !s->island->failed;) {
        detect(s, &own, whole->time + (whole->step - left), even_part(length, left));
        advance_apart(s, &own.when);
        undo_crossings(s, &own);
        mark_subdivided(s->island, false);
        left -= own.when.step;
        length = fem_min(fem_max(next_length(s, left), first), whole->step * SIM_RETRY_SHARE);
    }
    part_free(&own);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void advance(stepper *s, const span *whole)
{
    double length = plan(s, whole);
    if (length == whole->step)
        length = attempt(s, whole, NULL, 0);
    if (length == 0)
        return;
    (weight_of(s) > 1 ? subdivide_heap : subdivide)(s, whole, length);
    mark_subdivided(s->island, true);
    s->island->strayed = true;
}

void sim_island_advance(sim_island *island, const sim_step_context *shared, double step)
{
    stepper s = {island, shared, .solves = 0};
    span whole = {shared->world->time, step,
                  .contacts = {.items = island->contacts, island->contact_count}};
    mark_subdivided(island, false);
    for (size_t p = 0; p < island->piece_count; p++)
        island->pieces[p]->allowed_depth = allowed_depth(&s);
    advance(&s, &whole);
    island->stats.budgets_spent += has_spent_budget(&s);
    island->contacts = whole.contacts.items;
    island->contact_count = whole.contacts.count;
    sim_collision_free(s.collision);
    fem_free(s.all.items);
}
