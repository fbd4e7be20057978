/* The default solver: L-BFGS over all the flexes of an island, on a two-level preconditioner.
 *
 * The contacts are solved anew for each trial z, with the pieces' rigid motion, so L-BFGS sees them
 * as one more force. Its line search looks only at slopes: near the answer, differences of energy
 * are lost in single precision long before those of the gradient are. */
#include "constraint/contact_solver.h"
#include "elements/pressure_load.h"
#include "model/flops.h"
#include "solve/island_solver.h"
#include "solve/lbfgs_history.h"
#include "solve/preconditioner.h"
#include "solve/stiffening.h"

enum {
    MAX_ITERATIONS = 120, /* at the default tolerance; more digits get more */
    PATIENCE = 9,         /* iterations, after which a solve with contacts is a hard one */
    MAX_BACKTRACKS = 12,
    STIFFENED_BACKTRACKS = 3, /* which show that the preconditioner is too soft somewhere */
    WARP_INTERVAL = 40,       /* iterations after which the rotations are found again */
};

/* The line search backtracks if the slope at the end of a step exceeds this multiple of the descent
 * at its start. At 1 a parabola is back at its starting height, which the next step corrects from
 * the measured curvature. A contact that closes makes it steeper than a parabola, so a hard solve
 * allows less. */
static const double OVERSHOOT = 1.2, CAUTIOUS_OVERSHOOT = 0.5;

/* A step that throws a light node through its tets may still end on a small slope. So it also
 * backtracks if the strain measure exceeds STRAIN_GROWTH times its old value plus STRAIN_PER_WORK
 * times the predicted decrease of energy. */
static const double STRAIN_GROWTH = 4, STRAIN_PER_WORK = 50;

/* A guess is accepted with no trial step only within this share of the tolerance. */
static const double UNTRIED_SHARE = 0.1;

/* An iteration gains fast if it leaves this share of the residual. */
static const double GAINING = 0.5;

typedef struct {
    sim_island_solver *solver;
    sim_lbfgs_step step;
    sim_lbfgs_history history;
    sim_pass *pass;
    bool dynamic_only;
    bool contacts_due; /* the contacts have yet to be solved for the current z */
    sim_dots dots;
    double residual;
    bool negligible; /* the error is at the level of rounding, so a step would only add noise */
    size_t updates, backtracks; /* of the multipliers; and since the stiffening was measured */
    size_t refreshed, warped;   /* the iterations at which the preconditioner last was */
    bool relagged;
} minimiser;

static void patch_task(void *context, size_t index)
{
    const sim_island_solver *solver = context;
    sim_task task = solver->patches.items[index];
    sim_flex *flex = task.body->flex;
    sim_flex_evaluate(flex, task.index, flex->state.z);
}

static void contact_or_patch_task(void *context, size_t index)
{
    if (index == 0)
        sim_contacts_resolve(context);
    else
        patch_task(context, index - 1);
}

static void block_task(void *context, size_t index)
{
    const minimiser *state = context;
    sim_task task = state->solver->blocks.items[index];
    sim_solver_body *solver_body = task.body;
    sim_flex *flex = solver_body->flex;
    bool dynamic = solver_body->piece->motion_type == SIM_DYNAMIC;
    if (dynamic || !state->dynamic_only)
        state->pass(flex, &flex->work.blocks[task.index], &state->step,
                    dynamic ? &solver_body->rigid : NULL);
}

static void run_pass(minimiser *state, sim_pass *pass, bool dynamic_only)
{
    state->pass = pass;
    state->dynamic_only = dynamic_only;
    fem_parallel_for(state->solver->threads, state->solver->blocks.count, block_task, state);
}

/* Turns the last pass's sums into the rigid part that the next one removes. Returns whether any
 * flex is dynamic. */
static bool find_rigid_parts(sim_island_solver *solver)
{
    bool any = false;
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_solver_body *solver_body = solver->flexible.items[s];
        const sim_piece *piece = solver_body->piece;
        if (piece->motion_type != SIM_DYNAMIC)
            continue;
        solver_body->rigid = sim_piece_rigid_part(piece, sim_flex_block_sum(piece->flex));
        any = true;
    }
    return any;
}

/* Flexes with different damping have different scales of z. Weighted by `rate`, their gradients are
 * those of one energy. */
static void sum_dots(minimiser *state)
{
    sim_dots *total = &state->dots;
    *total = (sim_dots){0};
    for (size_t i = 0; i < state->solver->blocks.count; i++) {
        sim_task task = state->solver->blocks.items[i];
        const sim_flex *flex = task.body->flex;
        const sim_dots *dots = &flex->work.blocks[task.index].dots;
        total->direction += flex->work.rate * dots->direction;
        total->scaled += flex->work.rate * dots->scaled;
        total->last_scaled += flex->work.rate * dots->last_scaled;
        for (size_t h = 0; h < state->step.history; h++) {
            total->steps[h] += flex->work.rate * dots->steps[h];
            total->changes[h] += flex->work.rate * dots->changes[h];
        }
    }
}

/* The gradient at z. The elastic forces are kept if only the contacts have changed. */
static void evaluate(minimiser *state, bool moved)
{
    sim_island_solver *solver = state->solver;
    /* Unless they are dissected, the contacts are one task, for which the forces need not wait. */
    bool concurrent = state->contacts_due && moved && !solver->evaluate &&
                      solver->constraints->dissection.depth == 0;
    if (concurrent)
        sim_contacts_read(solver);
    else if (state->contacts_due)
        sim_contacts_solve(solver);
    state->contacts_due = false;
    if (moved) {
        if (solver->evaluate)
            solver->evaluate(solver);
        else if (concurrent)
            fem_parallel_for(solver->threads, 1 + solver->patches.count, contact_or_patch_task,
                             solver);
        else
            fem_parallel_for(solver->threads, solver->patches.count, patch_task, solver);
        solver->stats->evaluations++;
        sim_solver_charge(solver, SIM_TIME_FORCES);
    }
    for (size_t s = 0; s < solver->flexible.count; s++) {
        const sim_flex_model *model = sim_solver_flex(solver, s)->model;
        size_t tets = moved && !solver->evaluate ? sim_points_per_tet(model) * model->tet_count : 0;
        sim_ties_evaluate(sim_solver_flex(solver, s));
        if (moved && sim_pressure_is_implicit(sim_solver_flex(solver, s)))
            sim_pressure_load_evaluate(sim_solver_flex(solver, s), 0);
        solver->stats->operations +=
            (double)(tets * SIM_COST_FORCES + model->row_count * SIM_COST_GRADIENT);
    }
    run_pass(state, FEM_DISPATCH(sim_pass_gather), false);
    if (find_rigid_parts(solver))
        run_pass(state, FEM_DISPATCH(sim_pass_restrict), true);
    sum_dots(state);
    sim_solver_charge(solver, SIM_TIME_SEARCH);
}

/* H g, and with it the residual. */
static void precondition(minimiser *state)
{
    sim_island_solver *solver = state->solver;
    sim_preconditioners_apply(solver);
    run_pass(state, FEM_DISPATCH(sim_pass_prolong), false);
    find_rigid_parts(solver);
    sum_dots(state);
    size_t per_row = SIM_COST_PRECONDITIONER + (4 + 4 * state->step.history) * SIM_COST_VECTOR;
    for (size_t s = 0; s < solver->flexible.count; s++) {
        const sim_flex_model *model = sim_solver_flex(solver, s)->model;
        solver->stats->operations +=
            (double)(model->row_count * per_row + 4 * model->coarse.matrix.factor_count);
    }
    state->residual = sim_island_residual(solver, &state->negligible);
    sim_solver_charge(solver, SIM_TIME_SEARCH);
}

static void forget(minimiser *state)
{
    state->history = (sim_lbfgs_history){0};
    state->step.history = 0;
}

/* Brings the preconditioner up to date, which discards the L-BFGS history. */
static void refresh(minimiser *state, bool warp)
{
    sim_preconditioners_update(state->solver, warp);
    forget(state);
}

/* The strain measure, weighted as the slopes are. */
static double island_strain(const sim_island_solver *solver)
{
    double strain = 0;
    for (size_t s = 0; s < solver->flexible.count; s++) {
        const sim_flex *flex = sim_solver_flex(solver, s);
        strain += flex->work.rate * sim_flex_strain(flex);
    }
    return strain;
}

/* The largest share of the step that turns no node of a plate by more than a radian. */
static double trusted_share(const sim_island_solver *solver)
{
    double square = 0;
    for (size_t s = 0; s < solver->flexible.count; s++) {
        const sim_flex *flex = sim_solver_flex(solver, s);
        for (size_t n = flex->model->node_count;
             n < flex->model->row_count && flex->work.law->objective; n++)
            square =
                fem_max(square, fem_float4_sum(flex->work.direction[n] * flex->work.direction[n]));
    }
    return fem_min(1 / sqrt(square), 1);
}

/* Backtracking line search on the step that has just been taken. Returns its evaluations. */
static size_t line_search(minimiser *state)
{
    double length = trusted_share(state->solver), descent = -state->history.slope,
           before = island_strain(state->solver);
    if (length < 1) {
        state->step.step_length = (float)(length - 1);
        run_pass(state, FEM_DISPATCH(sim_pass_backtrack), false);
    }
    for (size_t tries = 1;; tries++) {
        state->contacts_due = state->solver->constraints != NULL;
        evaluate(state, true);
        double slope = state->dots.direction;
        state->step.step_length = (float)length;
        double excess = island_strain(state->solver) /
                        (STRAIN_GROWTH * before + STRAIN_PER_WORK * descent * length + 1e-300);
        bool accepted =
            slope <= (state->solver->cautious ? CAUTIOUS_OVERSHOOT : OVERSHOOT) * descent &&
            excess <= 1;
        state->solver->stats->line_searches_abandoned += !accepted && tries > MAX_BACKTRACKS;
        if (accepted || tries > MAX_BACKTRACKS)
            return tries;
        double share = slope > 0 ? fem_clamp(descent / (descent + slope), 0.15, 0.7) : 0.7;
        if (excess > 1)
            share = fem_min(share, fem_max(0.7 * pow(excess, -0.2), 0.03));
        double shorter = length * (isfinite(slope) && isfinite(excess) ? share : 0.01);
        state->step.step_length = (float)(shorter - length);
        run_pass(state, FEM_DISPATCH(sim_pass_backtrack), false);
        length = shorter;
    }
}

static size_t iteration_limit(const sim_settings *settings)
{
    if (settings->iterations > 0)
        return settings->iterations + 1;
    if (settings->is_static)
        return 25 * (size_t)MAX_ITERATIONS;
    return (size_t)(MAX_ITERATIONS *
                    fem_max(1, 1 + log10(SIM_DEFAULT_TOLERANCE / settings->tolerance)));
}

/* A hard impact crushes and buckles the tets under it, and L-BFGS then stalls near its tolerance
 * for dozens of iterations that change nothing visible. So the tolerance widens with the iteration
 * count. The same holds for the folds of fabric. */
static double tolerance_after(const sim_island_solver *solver, size_t iterations)
{
    const sim_settings *settings = solver->settings;
    bool widens = solver->constraints || solver->bodies->first_order;
    widens &= !settings->is_static;
    /* Before any curvature is known the closing step can be nearly twice too long, which would feed
     * or drain an undamped swing, and make a resting body jitter. */
    if (iterations == 1)
        return UNTRIED_SHARE * settings->tolerance;
    return settings->tolerance *
           (widens ? fem_clamp((double)iterations / PATIENCE, 1, SIM_WIDEST) : 1);
}

/* After a solve has converged, updates what its contacts have held fixed: the multipliers, and then
 * once the bounds on friction. Returns the further iterations that this earns, or 0. */
static size_t update_contacts(minimiser *state)
{
    sim_island_solver *solver = state->solver;
    if (sim_contacts_update_multipliers(solver, &state->updates)) {
        refresh(state, false);
        evaluate(state, false);
        return MAX_ITERATIONS / 4;
    }
    if (!solver->cautious || state->relagged || !sim_contacts_lag_friction(solver))
        return 0;
    state->relagged = state->contacts_due = true;
    forget(state);
    evaluate(state, false);
    return PATIENCE;
}

/* After a line search of that many tries, renews the preconditioner if it is due. Returns whether
 * the history still holds. */
static bool adapt(minimiser *state, size_t iterations, size_t tries)
{
    sim_island_solver *solver = state->solver;
    if (!solver->cautious && solver->constraints && iterations >= PATIENCE) {
        solver->cautious = true;
        sim_contacts_lag_friction(solver);
    }
    size_t age = iterations - state->refreshed;
    bool warp = iterations >= state->warped + WARP_INTERVAL || sim_preconditioners_overdue(solver);
    state->backtracks += tries - 1;
    if (!solver->settings->is_static && state->backtracks >= STIFFENED_BACKTRACKS &&
        age > STIFFENED_BACKTRACKS) {
        sim_stiffening_measure(solver);
        for (size_t s = 0; s < solver->flexible.count; s++)
            if (sim_solver_flex(solver, s)->model->face_count > 0)
                sim_solver_flex(solver, s)->work.factored_inertia = 0;
        state->backtracks = 0;
        warp = true;
    }
    if (!warp && !(solver->constraints && sim_contact_hessian_outdated(solver, age, tries > 1)))
        return true;
    refresh(state, warp);
    state->refreshed = iterations;
    if (warp) {
        state->warped = iterations;
        evaluate(state, false);
    }
    return false;
}

sim_outcome sim_solve_lbfgs(sim_island_solver *solver)
{
    const sim_settings *settings = solver->settings;
    minimiser state = {.solver = solver};
    sim_outcome outcome = {.iterations = 1};
    size_t limit = iteration_limit(settings);
    bool stepped = solver->cautious = false, overshot = false;
    if (solver->first || solver->constraints || sim_preconditioners_overdue(solver))
        refresh(&state, solver->first || sim_preconditioners_overdue(solver));
    evaluate(&state, true);
    for (;;) {
        solver->iterations = outcome.iterations;
        precondition(&state);
        /* Rounding hides an error in the bending of a thin part, so a static solve goes on for as
         * long as it gains fast. */
        bool gaining = settings->is_static && settings->iterations == 0 && !solver->constraints &&
                       outcome.iterations > 1 && state.residual < GAINING * outcome.residual;
        state.negligible &= !gaining;
        outcome.residual = state.residual;
        outcome.converged = state.residual <= tolerance_after(solver, outcome.iterations) ||
                            (state.negligible && state.residual <= settings->tolerance) ||
                            (outcome.iterations >= limit && settings->iterations == 0 &&
                             state.residual <= SIM_WIDEST * settings->tolerance);
        outcome.converged &= !gaining || outcome.iterations >= limit;
        if (!isfinite(state.residual) || (!outcome.converged && outcome.iterations >= limit))
            return outcome;
        size_t further = outcome.converged ? update_contacts(&state) : 0;
        if (further > 0) {
            limit += settings->iterations == 0 ? further : 0;
            stepped = false;
            continue;
        }
        solver->stats->solves_widened += outcome.converged && state.residual > settings->tolerance;
        if (state.negligible)
            return outcome;
        sim_lbfgs_direction(&state.history, &state.step, state.dots, stepped);
        state.step.closing = outcome.converged && !overshot;
        run_pass(&state, FEM_DISPATCH(sim_pass_advance), false);
        sim_solver_charge(solver, SIM_TIME_SEARCH);
        /* This last step is small, so it is not evaluated, unless an earlier one was too long. */
        if (state.step.closing)
            return outcome;

        state.step.stepped = true;
        size_t tries = line_search(&state);
        state.step.stepped = false;
        outcome.iterations += tries;
        if (outcome.converged)
            return outcome;
        overshot |= tries > 1;
        stepped = adapt(&state, outcome.iterations, tries);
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
