/* The default solver: L-BFGS over all the solids of an island, on a two-level preconditioner.
 *
 * The contacts are solved anew for each trial z, with the pieces' rigid motion, so the search sees
 * them as one more force. Its line search looks only at slopes: near the answer, differences of
 * energy are lost in single precision long before those of the gradient are. */
#include "contact/coupling.h"
#include "elasticity/kind.h"
#include "solvers/curvature.h"
#include "solvers/linearised.h"
#include "solvers/operations.h"

enum {
    MOST_ITERATIONS = 60, /* at the default tolerance; more digits get more */
    MOST_RETREATS = 12,
    MOST_ANCHORINGS = 3,
    WARP_INTERVAL = 40, /* iterations after which the rotations are found again */
};

static const double USUAL_RATE = 60; /* steps a second, for which the tolerance is stated */

/* A step is too long if the slope at its end has risen to this share of the fall at its start. At
 * 1 a parabola is back at its starting height, which the next step, knowing the curvature, mends.
 */
static const double OVERSHOOT = 1.2;

/* A step that flings a light node through its tets may end on a gentle slope all the same. So it is
 * also too long if the measure of strain grows beyond this multiple of itself, plus this multiple
 * of the work that the step promised. */
static const double STRAIN_GROWTH = 4, STRAIN_PER_WORK = 50;

/* In the measure of a solid's motion, its elastic energy counts for this much beside its kinetic
 * energy. An error is carried into the next guess, so it lives on as a tremor of about the size
 * that is tolerated: a load alone may excuse an error only where nothing is extrapolated. */
static const double STRAIN_SHARE = 2e-6, SETTLED_STRAIN_SHARE = 0.05;

/* Contacts are placed, opened and closed only to first order in the step, so the tolerance is this
 * many times wider for a solid that they push. Nor is it resolved below CONTACT_SPEED times that
 * tolerance [m/s]. */
static const double CONTACT_LENIENCE = 3, CONTACT_SPEED = 3e-4;

/* Nor below this strain times the tolerance: contact surfaces do not fit better than that. */
static const double CONTACT_STRAIN = 4e-5;

/* Its rigid motion counts for this much too: a firm body that rocks need not have its slight
 * deformation found to the same share. */
static const double RIGID_SHARE = 0.5;

/* The bound on rounding is generous, so an error is worth a last step down to this share of it. */
static const double NEGLIGIBLE = 0.1;

/* A guess is accepted with no trial step only within this share of the tolerance. */
static const double UNTRIED_SHARE = 0.1;

/* A strain as small as this is the rounding of a placement. */
static const double LEAST_STRAIN = 1e-13;

typedef struct {
    fem_island *island;
    fem_search search;
    fem_curvature curvature;
    fem_pass *pass;
    bool floating_only;
    bool responding; /* the contacts have yet to see the present z */
    fem_dots dots;
    double residual;
    bool negligible; /* the error is at the level of rounding, so a step would only add noise */
} minimiser;

static fem_mover *solid_mover(const fem_island *island, size_t index)
{
    return &island->movers[island->solids.items[index]];
}

static void patch_task(void *context, size_t index)
{
    const fem_island *island = context;
    fem_task task = island->patches.items[index];
    const fem_solid *solid = island->movers[task.mover].piece->solid;
    fem_solid_evaluate(solid, task.index, solid->z);
}

static void response_task(void *context, size_t index)
{
    if (index == 0)
        fem_coupling_respond(context);
    else
        patch_task(context, index - 1);
}

static void block_task(void *context, size_t index)
{
    const minimiser *state = context;
    fem_task task = state->island->blocks.items[index];
    const fem_mover *mover = &state->island->movers[task.mover];
    fem_solid *solid = mover->piece->solid;
    bool floating = mover->piece->freedom == FEM_FLOATING;
    if (floating || !state->floating_only)
        state->pass(solid, &solid->blocks[task.index], &state->search,
                    floating ? &mover->rigid : NULL);
}

static void run_pass(minimiser *state, fem_pass *pass, bool floating_only)
{
    state->pass = pass;
    state->floating_only = floating_only;
    fem_parallel_for(state->island->team, state->island->blocks.count, block_task, state);
}

/* Turns what the last pass summed into the rigid part for the next. Returns whether any floats. */
static bool find_rigid_parts(const fem_island *island)
{
    bool any = false;
    for (size_t s = 0; s < island->solids.count; s++) {
        fem_mover *mover = solid_mover(island, s);
        const fem_piece *piece = mover->piece;
        if (piece->freedom != FEM_FLOATING)
            continue;
        fem_screw sum = fem_solid_screw(piece->solid);
        mover->rigid = (fem_screw){fem_scale(sum.linear, 1 / piece->mass),
                                   fem_mat_apply(piece->solid->inverse_moment, sum.angular)};
        any = true;
    }
    return any;
}

/* Solids of different damping measure z on different scales. Weighed by the velocity that a unit
 * of z stands for, their gradients belong to one energy. */
static void sum_dots(minimiser *state)
{
    fem_dots *total = &state->dots;
    *total = (fem_dots){0};
    for (size_t i = 0; i < state->island->blocks.count; i++) {
        fem_task task = state->island->blocks.items[i];
        const fem_solid *solid = state->island->movers[task.mover].piece->solid;
        const fem_dots *dots = &solid->blocks[task.index].dots;
        total->direction += solid->rate * dots->direction;
        total->scaled += solid->rate * dots->scaled;
        total->last_scaled += solid->rate * dots->last_scaled;
        for (size_t h = 0; h < state->search.history; h++) {
            total->steps[h] += solid->rate * dots->steps[h];
            total->changes[h] += solid->rate * dots->changes[h];
        }
    }
}

/* The gradient at z. The elastic forces are kept if only the contacts have changed. */
static void evaluate(minimiser *state, bool moved)
{
    fem_island *island = state->island;
    /* Batched contacts are one task, for which the forces need not wait. */
    bool beside = state->responding && island->coupling->lone.count > 0 && !island->linearised;
    if (state->responding && !beside)
        fem_coupling_respond(island);
    state->responding = false;
    if (moved) {
        if (island->linearised)
            fem_linearised_evaluate(island);
        else if (beside)
            fem_parallel_for(island->team, 1 + island->patches.count, response_task, island);
        else
            fem_parallel_for(island->team, island->patches.count, patch_task, island);
        island->costs->evaluations++;
        fem_island_charge(island, FEM_TIME_FORCES);
    }
    fem_count_gradient(island, moved && !island->linearised);
    run_pass(state, FEM_DISPATCH(fem_pass_gather), false);
    if (find_rigid_parts(island))
        run_pass(state, FEM_DISPATCH(fem_pass_restrict), true);
    sum_dots(state);
    fem_island_charge(island, FEM_TIME_SEARCH);
}

/* In a steered frame the velocity is mostly rigid, which says nothing of the strain. */
static double deformation_measure(const fem_island *island, const fem_solid *solid)
{
    fem_float4 sum = {0};
    for (size_t n = 0; n < solid->node_count; n++) {
        fem_float4 moved = solid->z[n] - solid->origin[n];
        sum += solid->masses[n] * moved * moved;
    }
    double share = 1 / (solid->rate * island->stage.at);
    return solid->inertia * share * share * fem_float4_sum(sum);
}

/* Each solve may be off by the same share of the velocity, so shorter steps, which are asked for to
 * gain accuracy, need a finer tolerance if their errors are not to add up to more. */
static double step_tolerance(const fem_settings *settings)
{
    double steps = settings->run.fps * (double)settings->substeps / USUAL_RATE;
    return settings->tolerance / (settings->run.is_static ? 1 : fem_clamp(steps * steps, 1, 100));
}

/* The error of one solid, g . H g, relative to the energy of its motion. */
static double measure(const fem_island *island, const fem_mover *mover, bool *negligible)
{
    const fem_solid *solid = mover->piece->solid;
    double error = 0, motion = 0, noise = 0, strain = fem_solid_strain(solid),
           tolerance = step_tolerance(island->settings);
    for (size_t b = 0; b < solid->block_count; b++) {
        error += solid->blocks[b].dots.scaled;
        motion += solid->blocks[b].motion;
        noise += solid->blocks[b].noise;
    }
    double least = LEAST_STRAIN * mover->piece->reach * mover->piece->frequency;
    noise += 1e-12 * (motion + strain) + mover->piece->mass * least * least + 1e-300;
    if (mover->steered)
        motion = deformation_measure(island, solid) + 1e-4 * motion;

    double scale = motion + (mover->settled ? SETTLED_STRAIN_SHARE : STRAIN_SHARE) * strain +
                   noise / (tolerance * tolerance);
    if (mover->pushed && !mover->settled) {
        const fem_motion *whole = &mover->piece->motion;
        scale += RIGID_SHARE * (mover->piece->mass * fem_dot(whole->velocity, whole->velocity) +
                                fem_dot(whole->spin, whole->momentum));
    }
    if (mover->pushed)
        scale = CONTACT_LENIENCE * CONTACT_LENIENCE *
                (scale + mover->piece->mass * CONTACT_SPEED * CONTACT_SPEED);
    if (island->coupling) {
        double speed = CONTACT_STRAIN * mover->piece->reach * mover->piece->frequency;
        scale += mover->piece->mass * speed * speed;
    }
    /* The rounding of a plate's stretch hides errors in its bending that a step still mends. */
    bool hidden = island->settings->run.is_static && fem_solid_is_plate(solid);
    *negligible &= error <= NEGLIGIBLE * noise && !hidden;
    return sqrt(fabs(error) / scale) * island->settings->tolerance / tolerance;
}

static void kind_task(void *context, size_t index)
{
    const fem_island *island = context;
    fem_solid *solid = solid_mover(island, index)->piece->solid;
    if (solid->kind)
        solid->kind->precondition(solid, island->team);
}

/* The solids' coarse solves come first, and other threads smooth the blocks meanwhile. */
static void level_task(void *context, size_t index)
{
    const fem_island *island = context;
    if (index >= island->solids.count) {
        fem_task task = island->blocks.items[index - island->solids.count];
        const fem_solid *solid = island->movers[task.mover].piece->solid;
        FEM_DISPATCH(fem_pass_smooth)(solid, &solid->blocks[task.index]);
    } else if (!solid_mover(island, index)->piece->solid->kind) {
        FEM_DISPATCH(fem_pass_coarse)(solid_mover(island, index)->piece->solid);
    }
}

static void solve_levels(fem_island *island)
{
    size_t of_kinds = 0;
    for (size_t s = 0; s < island->solids.count; s++)
        of_kinds += solid_mover(island, s)->piece->solid->kind != NULL;
    if (of_kinds > 0)
        fem_parallel_for(island->team, island->solids.count, kind_task, island);
    if (of_kinds < island->solids.count)
        fem_parallel_for(island->team, island->solids.count + island->blocks.count, level_task,
                         island);
}

/* H g, and with it the residual. */
static void precondition(minimiser *state)
{
    fem_island *island = state->island;
    solve_levels(island);
    run_pass(state, FEM_DISPATCH(fem_pass_prolong), false);
    find_rigid_parts(island);
    sum_dots(state);
    fem_count_search(island, state->search.history);
    state->residual = 0;
    state->negligible = true;
    for (size_t s = 0; s < island->solids.count && isfinite(state->residual); s++)
        state->residual =
            fem_max(state->residual, measure(island, solid_mover(island, s), &state->negligible));
    fem_island_charge(island, FEM_TIME_SEARCH);
}

static void warp_task(void *context, size_t index)
{
    fem_solid *solid = solid_mover(context, index)->piece->solid;
    if (solid->kind) {
        if (solid->kind->warp)
            solid->kind->warp(solid);
        return;
    }
    FEM_DISPATCH(fem_preconditioner_warp)
    (&solid->inverse, &solid->coarse, &solid->elements, solid->z);
}

static void refresh_task(void *context, size_t index)
{
    const fem_island *island = context;
    fem_mover *mover = solid_mover(island, index);
    fem_solid *solid = mover->piece->solid;
    if (solid->kind) {
        /* A floating piece's rigid motion is taken out, and must not drown the rest in rounding. */
        double slowest = mover->piece->freedom == FEM_FLOATING ? mover->piece->frequency : 0;
        double inertia = fem_max(solid->inertia, 0.02 * slowest * slowest);
        mover->factored = solid->kind->update(solid, inertia, &mover->ties, island->team);
        return;
    }
    mover->factored =
        fem_preconditioner_update(&solid->inverse, &solid->coarse, &solid->elements, solid->masses,
                                  solid->node_count, solid->inertia, &mover->ties);
}

/* Brings the preconditioner up to date, which makes the remembered steps useless. */
static void refresh(minimiser *state, bool warp)
{
    fem_island *island = state->island;
    if (warp)
        fem_parallel_for(island->team, island->solids.count, warp_task, island);
    fem_ties_collect(island);
    fem_parallel_for(island->team, island->solids.count, refresh_task, island);
    fem_count_factorings(island);
    state->curvature = (fem_curvature){0};
    state->search.history = 0;
    fem_island_charge(island, FEM_TIME_FACTORING);
}

/* Weighed as the slopes are. */
static double island_strain(const fem_island *island)
{
    double strain = 0;
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_solid *solid = solid_mover(island, s)->piece->solid;
        strain += solid->rate * fem_solid_strain(solid);
    }
    return strain;
}

/* Evaluates the step that has just been taken, and shortens it until it is not too long. Returns
 * the evaluations that this took. */
static size_t search_line(minimiser *state)
{
    double length = 1, fall = -state->curvature.slope, before = island_strain(state->island);
    for (size_t tries = 1;; tries++) {
        state->responding = state->island->coupling != NULL;
        evaluate(state, true);
        double rise = state->dots.direction;
        state->search.step_length = (float)length;
        double excess = island_strain(state->island) /
                        (STRAIN_GROWTH * before + STRAIN_PER_WORK * fall * length + 1e-300);
        if ((rise <= OVERSHOOT * fall && excess <= 1) || tries > MOST_RETREATS)
            return tries;
        double share = rise > 0 ? fem_clamp(fall / (fall + rise), 0.15, 0.7) : 0.7;
        if (excess > 1)
            share = fem_min(share, fem_max(0.7 * pow(excess, -0.2), 0.03));
        double shorter = length * (isfinite(rise) && isfinite(excess) ? share : 0.01);
        state->search.step_length = (float)(shorter - length);
        run_pass(state, FEM_DISPATCH(fem_pass_retreat), false);
        length = shorter;
    }
}

static bool any_overdue(const fem_island *island)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_solid *solid = solid_mover(island, s)->piece->solid;
        if (solid->kind && solid->kind->overdue && solid->kind->overdue(solid))
            return true;
    }
    return false;
}

static size_t iteration_limit(const fem_settings *settings)
{
    if (settings->iterations > 0)
        return settings->iterations + 1;
    if (settings->run.is_static)
        return 50 * (size_t)MOST_ITERATIONS;
    return (size_t)(MOST_ITERATIONS *
                    fem_max(1, 1 + log10(FEM_DEFAULT_TOLERANCE / settings->tolerance)));
}

/* A hard blow crushes and buckles the tets under it, and the search then wanders near its goal for
 * dozens of iterations that change nothing visible. So the goal widens with the time spent. It is
 * the same with the folds of a limp piece. */
static double goal_after(const fem_island *island, size_t iterations)
{
    const double patience = 9, widest = 3;
    bool struck = island->coupling || fem_integrator_for(island) != island->settings->integrator;
    struck &= !island->settings->run.is_static;
    /* Before any curvature is known the closing step can be nearly twice too long, which would
     * feed or drain an undamped swing, and keep a resting body trembling. */
    if (iterations == 1)
        return UNTRIED_SHARE * island->settings->tolerance;
    return island->settings->tolerance *
           (struck ? fem_clamp((double)iterations / patience, 1, widest) : 1);
}

fem_outcome fem_solve_lbfgs(fem_island *island)
{
    minimiser state = {.island = island};
    fem_outcome outcome = {.iterations = 1};
    size_t limit = iteration_limit(island->settings), anchorings = 0, refreshed = 0, warped = 0;
    bool stepped = false, overshot = false;
    if (island->first || island->coupling)
        refresh(&state, island->first);
    evaluate(&state, true);
    for (;;) {
        precondition(&state);
        outcome.residual = state.residual;
        outcome.converged = state.residual <= goal_after(island, outcome.iterations) ||
                            (state.negligible && state.residual <= island->settings->tolerance);
        if (!isfinite(state.residual) || (!outcome.converged && outcome.iterations >= limit))
            return outcome;
        if (outcome.converged && island->coupling && anchorings++ < MOST_ANCHORINGS &&
            fem_coupling_tighten(island)) {
            evaluate(&state, false);
            stepped = false;
            continue;
        }
        if (state.negligible)
            return outcome;
        fem_curvature_aim(&state.curvature, &state.search, state.dots, stepped);
        state.search.closing = outcome.converged && !overshot;
        run_pass(&state, FEM_DISPATCH(fem_pass_advance), false);
        fem_island_charge(island, FEM_TIME_SEARCH);
        /* This last step is small, so it is taken on trust, unless an earlier one was too long. */
        if (state.search.closing)
            return outcome;

        state.search.stepped = true;
        size_t tries = search_line(&state);
        state.search.stepped = false;
        outcome.iterations += tries;
        if (outcome.converged)
            return outcome;
        overshot |= tries > 1;
        bool warp = outcome.iterations >= warped + WARP_INTERVAL || any_overdue(island);
        stepped = !warp && !(island->coupling &&
                             fem_ties_outdated(island, outcome.iterations - refreshed, tries > 1));
        if (stepped)
            continue;
        refresh(&state, warp);
        refreshed = outcome.iterations;
        if (warp) {
            warped = outcome.iterations;
            evaluate(&state, false);
        }
    }
}

void fem_stage_gradient(fem_island *island, bool moved)
{
    evaluate(&(minimiser){.island = island}, moved);
}

double fem_stage_residual(fem_island *island, bool anew, bool *negligible)
{
    minimiser state = {.island = island};
    if (anew) {
        refresh(&state, true);
        evaluate(&state, false);
    }
    precondition(&state);
    *negligible = state.negligible;
    return state.residual;
}
