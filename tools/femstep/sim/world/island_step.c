#include "world/island_step.h"

#include "constraint/cloth_failsafe.h"
#include "model/snapshot.h"
#include "solve/island_solver.h"
#include "solve/study/explicit.h"
#include "world/islands.h"
#include "world/step_control.h"

/* Of a rejected step, for the next try. A heap always takes this, to fall apart the sooner. */
static const double SMALLEST_SHARE = 0.25;
enum { MAX_STIFFENINGS = 3 }; /* of one solve */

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

static void advance(stepper *s, const span *when);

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
    return s->solves < SIM_STEP_BUDGET && !has_spent_budget(s);
}

static double depth_solves_left(const stepper *s)
{
    if (has_spent_budget(s))
        return 0;
    return fem_max(SIM_MAX_STEPS / 2.0 / weight_of(s), SIM_HEAP_STEPS) - (double)s->solves;
}

/* In a shorter step fewer pieces touch, so a heap falls into islands of its own. Each has the
 * budget that is left, and only those that need it are divided further. */
// NOLINTNEXTLINE(misc-no-recursion): the budget bounds it
static void advance_heap(stepper *s, const span *when)
{
    sim_island *heap = s->island;
    sim_pieces own = {heap->pieces, heap->piece_count, 0};
    sim_islands islands = sim_islands_find(&own, &when->contacts, &(sim_contacts){0});
    size_t before = s->solves;
    for (sim_island *island = islands.items; island < islands.items + islands.count; island++) {
        stepper inner = {island, s->shared, before, .collision = s->collision};
        island->trouble = heap->trouble;
        advance(
            &inner,
            &(span){when->time, when->step, {island->contacts, island->contact_count, 0}, true});
        s->solves = FEM_MAX(s->solves, inner.solves);
        heap->trouble = island->trouble;
        heap->failed |= island->failed;
        sim_stats_add(&heap->stats, &island->stats);
        fem_free(inner.all.items);
    }
    fem_pool_free(&islands.pool);
}

static void mark_subdivided(const sim_island *island, bool subdivided)
{
    for (size_t p = 0; p < island->piece_count; p++)
        island->pieces[p]->subdivided = subdivided;
}

/* Covers a span in parts: one of `first`, and then as the controller allows. */
// NOLINTNEXTLINE(misc-no-recursion): the budget bounds it
static void subdivide(stepper *s, const span *whole, double first)
{
    sim_island *island = s->island;
    span part = {whole->time, first, .is_part = true};
    for (double left = whole->step; left > 0 && !island->failed;) {
        double clock = fem_clock();
        sim_contact_generator generator = generator_at(s, part.time);
        generator.step = part.step;
        sim_generator_detect(&generator, s->all.items, s->all.count);
        sim_generator_contacts(&generator, &part.contacts);
        sim_stats_charge(&island->stats, SIM_TIME_DETECTION, &clock);
        mark_subdivided(island, false);
        (weight_of(s) > 1 ? advance_heap : advance)(s, &part);

        clock = fem_clock();
        island->stats.crossings_undone += sim_cloth_failsafe(&generator, &island->trouble);
        sim_generator_free(&generator);
        sim_stats_charge(&island->stats, SIM_TIME_DETECTION, &clock);
        part.time += part.step;
        left -= part.step;
        double limit = s->solves < SIM_MAX_STEPS ? sim_step_limit(island, may_refine(s)) : HUGE_VAL;
        part.step = even_part(
            weight_of(s) > 1 ? fem_min(fem_max(limit, first), whole->step * SMALLEST_SHARE) : limit,
            left);
    }
    mark_subdivided(island, true);

    island->strayed = true;
    fem_free(part.contacts.items);
}

static bool has_strayed(const sim_piece *piece, const span *when)
{
    if (when->is_part) /* the motion is violent */
        return piece->motion_type != SIM_KINEMATIC;
    return piece->stray > SIM_MAX_STRAY * piece->tolerance;
}

/* How deep the pair of a contact lay at the start of a span [m]. */
static double depth_before(const span *when, const sim_contact *contact)
{
    double depth = 0;
    for (size_t c = 0; c < when->contacts.count; c++)
        if (sim_same_pair(&when->contacts.items[c], contact))
            depth = fem_max(depth, -when->contacts.items[c].gap.x);
    return depth;
}

/* The true depth, as sim_outcome has it, of pieces that have left the paths along which their
 * contacts were sought. */
static double measure_depth(stepper *s, const span *when)
{
    bool any = false;
    for (size_t p = 0; p < s->island->piece_count; p++)
        any |= has_strayed(s->island->pieces[p], when);
    if (!any)
        return 0;
    s->island->strayed = true;
    double clock = fem_clock(), depth = 0;
    sim_contact_generator generator = generator_at(s, when->time + when->step);
    uint32_t *groups = FEM_NEW(uint32_t, s->all.count);
    for (size_t p = 0; p < s->all.count; p++)
        groups[p] = !has_strayed(s->all.items[p], when);
    sim_contacts found = sim_generator_overlaps(&generator, &s->all, groups);
    for (const sim_contact *contact = found.items; contact < found.items + found.count; contact++) {
        double now = -contact->gap.x, tolerance = sim_contact_tolerance(contact);
        for (const sim_side *side = contact->sides; side < contact->sides + 2; side++)
            if (sim_side_moves(side))
                side->piece->state.sensors.penetration =
                    fem_max(side->piece->state.sensors.penetration, now);
        /* Rough crack faces catch on each other from step to step, however short those are. */
        if (sim_contact_joins_fragments(contact) && !contact->sides[0].piece->flex &&
            !contact->sides[1].piece->flex)
            continue;
        if (now > fem_max(depth, SIM_DEEP) * tolerance)
            depth = fem_max(depth, sim_step_depth(depth_before(when, contact), now) / tolerance);
    }
    fem_free(found.items);
    fem_free(groups);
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

/* In tolerances. It widens as the budget is spent. */
static double allowed_depth(const stepper *s)
{
    return SIM_DEEP * fem_max(1, 2 * (double)s->solves * weight_of(s) / SIM_STEP_BUDGET);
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
    /* Under a press that cannot be met there is no answer to converge to, in any step. */
    outcome.converged |= outcome.crushed && outcome.residual < SIM_CRUSHED_RESIDUAL;
    if (outcome.converged &&
        (sim_energy_exceeds(bound, island->pieces, island->piece_count, outcome.work) ||
         (may_refine(s) && when->step * SIM_MAX_STEPS > settings->step_length &&
          sim_energy_overstrained(bound, island->pieces, island->piece_count, outcome.work)))) {
        island->stats.steps_gaining++;
        outcome.converged = false;
    }
    if (outcome.converged && outcome.depth <= allowed_depth(s) && !outcome.crushed)
        outcome.depth = fem_max(outcome.depth, measure_depth(s, when));
    return outcome;
}

/* The share of a step with which to try again: 1 if it stands, and 0 if no try is left. */
static double retry_share(const stepper *s, double step, sim_outcome outcome)
{
    const sim_settings *settings = s->shared->settings;
    bool divisible = step > settings->step_length / (double)SIM_MAX_STEPS;
    if (!outcome.converged)
        return step * SIM_MAX_STEPS * SIM_FAILED_SHORTER > settings->step_length &&
                       s->solves < SIM_MAX_STEPS
                   ? 0.5
                   : 0;
    double error = 0;
    for (size_t p = 0; p < s->island->piece_count; p++)
        error = fem_max(error, s->island->pieces[p]->impact_error);
    if (error > SIM_REJECTED_ERROR && may_refine(s) && divisible && !settings->is_static &&
        !settings->forced_step && settings->iterations == 0)
        return fem_max(1 / sqrt(error), SMALLEST_SHARE);
    double allowed = allowed_depth(s);
    if (outcome.depth <= allowed || settings->is_static || settings->iterations > 0)
        return 1;
    if (divisible && depth_solves_left(s) >= 2)
        return fem_max(sqrt(allowed / outcome.depth) / 1.5, SMALLEST_SHARE);
    s->island->stats.steps_deep++;
    return 1;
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
static void restore_stiffened(sim_island *island, const span *when)
{
    for (size_t p = 0; p < island->piece_count; p++) {
        double found = island->pieces[p]->state.turning_stiffness;
        sim_snapshot_restore(&island->pieces[p], 1,
                             when->is_part ? SIM_BEFORE_SUBSTEP : SIM_BEFORE_SOLVE);
        island->pieces[p]->state.turning_stiffness = found;
    }
    island->stats.steps_retaken++;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void advance(stepper *s, const span *when)
{
    sim_island *island = s->island;
    const sim_settings *settings = s->shared->settings;
    bool is_explicit = settings->integrator->explicit_method;
    island->contacts = when->contacts.items;
    island->contact_count = when->contacts.count;
    if (!settings->is_static && !settings->forced_step && s->solves < SIM_MAX_STEPS) {
        double length = sim_step_plan(island, settings, when->step, may_refine(s) && !is_explicit);
        if (length < 0.9 * when->step) {
            subdivide(s, when, length);
            return;
        }
    }
    s->solves++;
    if (is_explicit) {
        island->failed = !sim_explicit_advance(island, settings, when->time, when->step,
                                               &s->shared->world->threads);
        return;
    }
    if (when->is_part)
        sim_snapshot_take(island->pieces, island->piece_count, SIM_BEFORE_SUBSTEP);
    sim_outcome outcome = solve(s, when);
    for (int tries = 0; tries < MAX_STIFFENINGS && outcome.unstable; tries++) {
        restore_stiffened(island, when);
        outcome = solve(s, when);
    }
    double share = retry_share(s, when->step, outcome);
    if (share == 1) {
        sim_step_accept(island, settings, when->step, outcome.iterations);
        if (outcome.crushed)
            note_crushing(island, outcome.crushed);
        return;
    }
    sim_snapshot_restore(island->pieces, island->piece_count,
                         when->is_part ? SIM_BEFORE_SUBSTEP : SIM_BEFORE_SOLVE);
    if (share == 0 && when->contacts.count == 0 && !isfinite(outcome.residual)) {
        island->failed = true;
        return;
    }
    if (share == 0) {
        stall(island, &when->contacts);
        return;
    }
    island->stats.steps_subdivided++;
    double length = even_part((weight_of(s) > 1 ? SMALLEST_SHARE : share) * when->step, when->step);
    if (weight_of(s) == 1 || !outcome.converged)
        sim_step_reject(island, length);
    subdivide(s, when, length);
}

void sim_island_advance(sim_island *island, const sim_step_context *shared, double step)
{
    stepper s = {island, shared, .solves = 0};
    span whole = {shared->world->time, step,
                  .contacts = {island->contacts, island->contact_count, 0}};
    mark_subdivided(island, false);

    advance(&s, &whole);
    island->stats.budgets_spent += has_spent_budget(&s);
    island->contacts = whole.contacts.items;
    island->contact_count = whole.contacts.count;
    sim_collision_free(s.collision);
    fem_free(s.all.items);
}
