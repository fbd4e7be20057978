/* The default solver: L-BFGS over all the solids of an island, on a two-level preconditioner.
 *
 * The contacts are solved anew for each trial z, with the pieces' rigid motion, so the search sees
 * them as one more force. Its line search looks only at slopes: near the answer, differences of
 * energy are lost in single precision long before those of the gradient are. */
#include "constraint/contact_solver.h"
#include "elements/flex.h"
#include "solve/flops.h"
#include "solve/lbfgs_history.h"
#include "solve/preconditioner.h"
#include "solve/study/baraff_witkin.h"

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
 * many times wider for a flex that they push. Nor is it resolved below CONTACT_SPEED times that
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
    sim_island_solver *solver;
    sim_lbfgs_step search;
    sim_lbfgs_history curvature;
    sim_pass *pass;
    bool floating_only;
    bool responding; /* the contacts have yet to see the present z */
    sim_dots dots;
    double residual;
    bool negligible; /* the error is at the level of rounding, so a step would only add noise */
} minimiser;

static sim_solver_body *solid_mover(const sim_island_solver *solver, size_t index)
{
    return &solver->bodies[solver->flexes.items[index]];
}

static void patch_task(void *context, size_t index)
{
    const sim_island_solver *solver = context;
    sim_task task = solver->patches.items[index];
    sim_flex *flex = solver->bodies[task.body].piece->flex;
    sim_flex_evaluate(flex, task.index, flex->state.z);
}

static void response_task(void *context, size_t index)
{
    if (index == 0)
        sim_contacts_solve(context);
    else
        patch_task(context, index - 1);
}

static void block_task(void *context, size_t index)
{
    const minimiser *state = context;
    sim_task task = state->solver->blocks.items[index];
    const sim_solver_body *solver_body = &state->solver->bodies[task.body];
    sim_flex *flex = solver_body->piece->flex;
    bool floating = solver_body->piece->motion_type == SIM_DYNAMIC;
    if (floating || !state->floating_only)
        state->pass(flex, &flex->work.blocks[task.index], &state->search,
                    floating ? &solver_body->rigid : NULL);
}

static void run_pass(minimiser *state, sim_pass *pass, bool floating_only)
{
    state->pass = pass;
    state->floating_only = floating_only;
    fem_parallel_for(state->solver->threads, state->solver->blocks.count, block_task, state);
}

/* Turns what the last pass summed into the rigid part for the next. Returns whether any floats. */
static bool find_rigid_parts(const sim_island_solver *solver)
{
    bool any = false;
    for (size_t s = 0; s < solver->flexes.count; s++) {
        sim_solver_body *solver_body = solid_mover(solver, s);
        const sim_piece *piece = solver_body->piece;
        if (piece->motion_type != SIM_DYNAMIC)
            continue;
        sim_spatial sum = sim_flex_block_sum(piece->flex);
        solver_body->rigid =
            (sim_spatial){fem_scale(sum.linear, 1 / piece->mass),
                          fem_mat_apply(piece->flex->work.inverse_inertia, sum.angular)};
        any = true;
    }
    return any;
}

/* Solids of different damping measure z on different scales. Weighed by the velocity that a unit
 * of z stands for, their gradients belong to one energy. */
static void sum_dots(minimiser *state)
{
    sim_dots *total = &state->dots;
    *total = (sim_dots){0};
    for (size_t i = 0; i < state->solver->blocks.count; i++) {
        sim_task task = state->solver->blocks.items[i];
        const sim_flex *flex = state->solver->bodies[task.body].piece->flex;
        const sim_dots *dots = &flex->work.blocks[task.index].dots;
        total->direction += flex->work.rate * dots->direction;
        total->scaled += flex->work.rate * dots->scaled;
        total->last_scaled += flex->work.rate * dots->last_scaled;
        for (size_t h = 0; h < state->search.history; h++) {
            total->steps[h] += flex->work.rate * dots->steps[h];
            total->changes[h] += flex->work.rate * dots->changes[h];
        }
    }
}

/* The gradient at z. The elastic forces are kept if only the contacts have changed. */
static void evaluate(minimiser *state, bool moved)
{
    sim_island_solver *solver = state->solver;
    /* Batched contacts are one task, for which the forces need not wait. */
    bool beside =
        state->responding && solver->constraints->decoupled.count > 0 && !solver->evaluate;
    if (state->responding && !beside)
        sim_contacts_solve(solver);
    state->responding = false;
    if (moved) {
        if (solver->evaluate)
            solver->evaluate(solver);
        else if (beside)
            fem_parallel_for(solver->threads, 1 + solver->patches.count, response_task, solver);
        else
            fem_parallel_for(solver->threads, solver->patches.count, patch_task, solver);
        solver->stats->evaluations++;
        sim_solver_charge(solver, SIM_TIME_FORCES);
    }
    sim_count_gradient(solver, moved && !solver->evaluate);
    run_pass(state, FEM_DISPATCH(sim_pass_gather), false);
    if (find_rigid_parts(solver))
        run_pass(state, FEM_DISPATCH(sim_pass_restrict), true);
    sum_dots(state);
    sim_solver_charge(solver, SIM_TIME_SEARCH);
}

/* In a steered frame the velocity is mostly rigid, which says nothing of the strain. */
static double deformation_measure(const sim_island_solver *solver, const sim_flex *flex)
{
    fem_float4 sum = {0};
    for (size_t n = 0; n < flex->model->node_count; n++) {
        fem_float4 moved = flex->state.z[n] - flex->work.origin[n];
        sum += flex->model->masses[n] * moved * moved;
    }
    double share = 1 / (flex->work.rate * solver->stage.at);
    return flex->work.inertia * share * share * fem_float4_sum(sum);
}

/* Each solve may be off by the same share of the velocity, so shorter steps, which are asked for to
 * gain accuracy, need a finer tolerance if their errors are not to add up to more. */
static double step_tolerance(const sim_settings *settings)
{
    double steps = 1 / settings->step_length * (double)settings->substeps / USUAL_RATE;
    return settings->tolerance / (settings->is_static ? 1 : fem_clamp(steps * steps, 1, 100));
}

/* The error of one solid, g . H g, relative to the energy of its motion. */
static double measure(const sim_island_solver *solver, const sim_solver_body *solver_body,
                      bool *negligible)
{
    const sim_flex *flex = solver_body->piece->flex;
    double error = 0, motion = 0, noise = 0, strain = sim_flex_strain(flex),
           tolerance = step_tolerance(solver->settings);
    for (size_t b = 0; b < flex->model->block_count; b++) {
        error += flex->work.blocks[b].dots.scaled;
        motion += flex->work.blocks[b].kinetic;
        noise += flex->work.blocks[b].noise;
    }
    double least =
        LEAST_STRAIN * solver_body->piece->bounding_radius * solver_body->piece->frequency;
    noise += 1e-12 * (motion + strain) + solver_body->piece->mass * least * least + 1e-300;
    if (solver_body->frame_follows)
        motion = deformation_measure(solver, flex) + 1e-4 * motion;

    double scale = motion +
                   (solver_body->quasi_static ? SETTLED_STRAIN_SHARE : STRAIN_SHARE) * strain +
                   noise / (tolerance * tolerance);
    if (solver_body->pushed && !solver_body->quasi_static) {
        const sim_piece_state *whole = &solver_body->piece->state;
        scale +=
            RIGID_SHARE * (solver_body->piece->mass * fem_dot(whole->velocity, whole->velocity) +
                           fem_dot(whole->spin, whole->angular_momentum));
    }
    if (solver_body->pushed)
        scale = CONTACT_LENIENCE * CONTACT_LENIENCE *
                (scale + solver_body->piece->mass * CONTACT_SPEED * CONTACT_SPEED);
    if (solver->constraints) {
        double speed =
            CONTACT_STRAIN * solver_body->piece->bounding_radius * solver_body->piece->frequency;
        scale += solver_body->piece->mass * speed * speed;
    }
    /* The rounding of a plate's stretch hides errors in its bending that a step still mends. */
    bool hidden = solver->settings->is_static && sim_flex_is_plate(flex);
    *negligible &= error <= NEGLIGIBLE * noise && !hidden;
    return sqrt(fabs(error) / scale) * solver->settings->tolerance / tolerance;
}

static void whole_task(void *context, size_t index)
{
    const sim_island_solver *solver = context;
    sim_flex *flex = solid_mover(solver, index)->piece->flex;
    if (!flex->work.preconditioner->smooth_block)
        flex->work.preconditioner->solve(flex, solver->threads);
}

/* The coarse solves come first, and other threads smooth the blocks meanwhile. */
static void level_task(void *context, size_t index)
{
    const sim_island_solver *solver = context;
    sim_task task = index < solver->flexes.count
                        ? (sim_task){solver->flexes.items[index], FEM_NONE}
                        : solver->blocks.items[index - solver->flexes.count];
    sim_flex *flex = solver->bodies[task.body].piece->flex;
    const sim_preconditioner *preconditioner = flex->work.preconditioner;
    if (preconditioner->smooth_block && task.index == FEM_NONE)
        preconditioner->solve(flex, NULL);
    else if (preconditioner->smooth_block)
        preconditioner->smooth_block(flex, &flex->work.blocks[task.index]);
}

static void solve_levels(sim_island_solver *solver)
{
    size_t whole = 0;
    for (size_t s = 0; s < solver->flexes.count; s++)
        whole += !solid_mover(solver, s)->piece->flex->work.preconditioner->smooth_block;
    if (whole > 0)
        fem_parallel_for(solver->threads, solver->flexes.count, whole_task, solver);
    if (whole < solver->flexes.count)
        fem_parallel_for(solver->threads, solver->flexes.count + solver->blocks.count, level_task,
                         solver);
}

/* H g, and with it the residual. */
static void precondition(minimiser *state)
{
    sim_island_solver *solver = state->solver;
    solve_levels(solver);
    run_pass(state, FEM_DISPATCH(sim_pass_prolong), false);
    find_rigid_parts(solver);
    sum_dots(state);
    sim_count_search(solver, state->search.history);
    state->residual = 0;
    state->negligible = true;
    for (size_t s = 0; s < solver->flexes.count && isfinite(state->residual); s++)
        state->residual =
            fem_max(state->residual, measure(solver, solid_mover(solver, s), &state->negligible));
    sim_solver_charge(solver, SIM_TIME_SEARCH);
}

static void warp_task(void *context, size_t index)
{
    sim_flex *flex = solid_mover(context, index)->piece->flex;
    if (flex->work.preconditioner->warp)
        flex->work.preconditioner->warp(flex);
}

static void refresh_task(void *context, size_t index)
{
    const sim_island_solver *solver = context;
    sim_solver_body *solver_body = solid_mover(solver, index);
    sim_flex *flex = solver_body->piece->flex;
    const sim_preconditioner *preconditioner = flex->work.preconditioner;
    double slowest =
        solver_body->piece->motion_type == SIM_DYNAMIC ? solver_body->piece->frequency : 0;
    double inertia =
        fem_max(flex->work.inertia, preconditioner->least_inertia_share * slowest * slowest);
    solver_body->factored =
        preconditioner->update(flex, inertia, &solver_body->hessian, solver->threads);
}

/* Brings the preconditioner up to date, which makes the remembered steps useless. */
static void refresh(minimiser *state, bool warp)
{
    sim_island_solver *solver = state->solver;
    if (warp)
        fem_parallel_for(solver->threads, solver->flexes.count, warp_task, solver);
    sim_contact_hessian_assemble(solver);
    fem_parallel_for(solver->threads, solver->flexes.count, refresh_task, solver);
    sim_count_factorings(solver);
    state->curvature = (sim_lbfgs_history){0};
    state->search.history = 0;
    sim_solver_charge(solver, SIM_TIME_FACTORING);
}

/* Weighed as the slopes are. */
static double island_strain(const sim_island_solver *solver)
{
    double strain = 0;
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_flex *flex = solid_mover(solver, s)->piece->flex;
        strain += flex->work.rate * sim_flex_strain(flex);
    }
    return strain;
}

/* Evaluates the step that has just been taken, and shortens it until it is not too long. Returns
 * the evaluations that this took. */
static size_t search_line(minimiser *state)
{
    double length = 1, fall = -state->curvature.slope, before = island_strain(state->solver);
    for (size_t tries = 1;; tries++) {
        state->responding = state->solver->constraints != NULL;
        evaluate(state, true);
        double rise = state->dots.direction;
        state->search.step_length = (float)length;
        double excess = island_strain(state->solver) /
                        (STRAIN_GROWTH * before + STRAIN_PER_WORK * fall * length + 1e-300);
        bool accepted = rise <= OVERSHOOT * fall && excess <= 1;
        state->solver->stats->line_searches_abandoned += !accepted && tries > MOST_RETREATS;
        if (accepted || tries > MOST_RETREATS)
            return tries;
        double share = rise > 0 ? fem_clamp(fall / (fall + rise), 0.15, 0.7) : 0.7;
        if (excess > 1)
            share = fem_min(share, fem_max(0.7 * pow(excess, -0.2), 0.03));
        double shorter = length * (isfinite(rise) && isfinite(excess) ? share : 0.01);
        state->search.step_length = (float)(shorter - length);
        run_pass(state, FEM_DISPATCH(sim_pass_backtrack), false);
        length = shorter;
    }
}

static bool any_overdue(const sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_flex *flex = solid_mover(solver, s)->piece->flex;
        if (flex->work.preconditioner->overdue && flex->work.preconditioner->overdue(flex))
            return true;
    }
    return false;
}

static size_t iteration_limit(const sim_settings *settings)
{
    if (settings->iterations > 0)
        return settings->iterations + 1;
    if (settings->is_static)
        return 50 * (size_t)MOST_ITERATIONS;
    return (size_t)(MOST_ITERATIONS *
                    fem_max(1, 1 + log10(SIM_DEFAULT_TOLERANCE / settings->tolerance)));
}

/* A hard blow crushes and buckles the tets under it, and the search then wanders near its goal for
 * dozens of iterations that change nothing visible. So the goal widens with the time spent. It is
 * the same with the folds of a limp piece. */
static double goal_after(const sim_island_solver *solver, size_t iterations)
{
    const double patience = 9, widest = 3;
    bool struck = solver->constraints || solver->integrator != solver->settings->integrator;
    struck &= !solver->settings->is_static;
    /* Before any curvature is known the closing step can be nearly twice too long, which would
     * feed or drain an undamped swing, and keep a resting body trembling. */
    if (iterations == 1)
        return UNTRIED_SHARE * solver->settings->tolerance;
    return solver->settings->tolerance *
           (struck ? fem_clamp((double)iterations / patience, 1, widest) : 1);
}

sim_outcome sim_solve_lbfgs(sim_island_solver *solver)
{
    minimiser state = {.solver = solver};
    sim_outcome outcome = {.iterations = 1};
    size_t limit = iteration_limit(solver->settings), anchorings = 0, refreshed = 0, warped = 0;
    bool stepped = false, overshot = false;
    if (solver->first || solver->constraints)
        refresh(&state, solver->first);
    evaluate(&state, true);
    for (;;) {
        precondition(&state);
        outcome.residual = state.residual;
        outcome.converged = state.residual <= goal_after(solver, outcome.iterations) ||
                            (state.negligible && state.residual <= solver->settings->tolerance);
        if (!isfinite(state.residual) || (!outcome.converged && outcome.iterations >= limit))
            return outcome;
        if (outcome.converged && solver->constraints && anchorings++ < MOST_ANCHORINGS &&
            sim_contacts_update_multipliers(solver)) {
            evaluate(&state, false);
            stepped = false;
            continue;
        }
        solver->stats->solves_widened +=
            outcome.converged && state.residual > solver->settings->tolerance;
        if (state.negligible)
            return outcome;
        sim_lbfgs_direction(&state.curvature, &state.search, state.dots, stepped);
        state.search.closing = outcome.converged && !overshot;
        run_pass(&state, FEM_DISPATCH(sim_pass_advance), false);
        sim_solver_charge(solver, SIM_TIME_SEARCH);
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
        bool warp = outcome.iterations >= warped + WARP_INTERVAL || any_overdue(solver);
        stepped = !warp &&
                  !(solver->constraints && sim_contact_hessian_outdated(
                                               solver, outcome.iterations - refreshed, tries > 1));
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

void sim_stage_gradient(sim_island_solver *solver, bool moved)
{
    evaluate(&(minimiser){.solver = solver}, moved);
}

double sim_stage_residual(sim_island_solver *solver, bool anew, bool *negligible)
{
    minimiser state = {.solver = solver};
    if (anew) {
        refresh(&state, true);
        evaluate(&state, false);
    }
    precondition(&state);
    *negligible = state.negligible;
    return state.residual;
}
