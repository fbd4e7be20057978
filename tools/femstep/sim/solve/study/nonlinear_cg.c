#include "solve/study/nonlinear_cg.h"

#include "constraint/contact_solver.h"
#include "model/flops.h"
#include "model/nodal.h"

#include <string.h>

enum {
    MAX_TRIES = 14,

    MAX_REFINEMENTS = 4,
    PATIENCES = 3,
    WARP_INTERVAL = 40
};

/* The strong Wolfe condition: the slope at the end of a step must be within WOLFE of the descent at
 * its start. A step that is meant to be taken whole has the wider bound. */
static const double WOLFE = 0.25, OVERSHOOT = 0.9, LONGEST = 8;

/* These methods leave their error in the smoothest motion, where it adds up from step to step, so
 * they go on to this share of the tolerance; among contacts, which may never allow that, only for a
 * few iterations. */
static const double STRICTNESS = 0.1;
enum { STRICT_ITERATIONS = 16 };

/* A method's patience is stated for this many nodes. Information takes longer to cross more. */
static const double USUAL_NODES = 500;

/* A residual has made progress when it is below this share of the best so far. */
static const double PROGRESS = 0.7;

/* A refinement changes the displacement by about SMALL_CHANGE of itself, and lowers the error to
 * REFINEMENT of what it was. */
static const double SMALL_CHANGE = 0.02, REFINEMENT = 0.03;
static const double MIN_MAGNIFICATION = 20, MAX_MAGNIFICATION = 1e4;
static const double REFINE_BELOW = 0.1; /* a residual */

typedef struct {
    void *work;
    fem_float4 *move, *direction, *change; /* the last: of the gradient along the last direction */
    fem_float4 *before;                    /* z, during a refinement */
    fem_float4 *ahead;                     /* how far z is beyond where the moves have led */
    fem_float4 *start;                     /* z, before the line search */
} flex_vectors;

typedef struct {
    sim_island_solver *solver;
    const sim_direction_method *method;
    flex_vectors *vectors; /* by flex */
    double taken;          /* of the last direction; 0 if that is of no more use */
    double run;            /* iterations since Nesterov's rule last started anew */
    sim_outcome outcome;
    size_t patience, limit, preconditioner_age;
    double best; /* the residual when it last made progress */
    size_t best_iteration;
    fem_pool pool;
} cg_state;

/* Weighted by `rate`, the gradients of all flexes are those of one energy. */
static double slope(cg_state *state)
{
    double sum = 0;
    for (size_t s = 0; s < state->solver->flexible.count; s++) {
        const sim_flex *flex = sim_solver_flex(state->solver, s);
        sum +=
            flex->work.rate * sim_nodal_dot(flex, flex->work.gradient, state->vectors[s].direction);
        state->solver->stats->operations += (double)flex->model->node_count * SIM_COST_VECTOR;
    }
    return sum;
}

static void propose(cg_state *state)
{
    sim_island_solver *solver = state->solver;
    sim_contact_hessian_assemble(solver);
    for (size_t s = 0; s < solver->flexible.count; s++) {
        const flex_vectors *own = &state->vectors[s];
        const sim_flex *flex = sim_solver_flex(solver, s);
        memcpy(own->start, flex->state.z, flex->model->node_count * sizeof *own->start);
        state->method->propose(own->work, own->move, state->taken);
        sim_nodal_project(solver->flexible.items[s]->piece, own->move);
    }
    sim_solver_charge(solver, SIM_TIME_SEARCH);
}

/* The share of the last direction that makes the next one conjugate to it. */
static double conjugate_share(cg_state *state)
{
    double along = 0, curvature = 0;
    for (size_t s = 0; s < state->solver->flexible.count; s++) {
        const sim_flex *flex = sim_solver_flex(state->solver, s);
        const flex_vectors *own = &state->vectors[s];
        for (size_t n = 0; n < flex->model->node_count; n++)
            own->change[n] += flex->work.gradient[n];
        along += flex->work.rate * sim_nodal_dot(flex, own->move, own->change);
        curvature += flex->work.rate * sim_nodal_dot(flex, own->direction, own->change);
        state->solver->stats->operations += (double)flex->model->node_count * 4 * SIM_COST_VECTOR;
    }
    return curvature > 0 && along < 0 ? -along / curvature : 0;
}

/* Returns how steeply the energy falls along the new direction. */
static double set_direction(cg_state *state, float of_last)
{
    for (size_t s = 0; s < state->solver->flexible.count; s++) {
        const sim_flex *flex = sim_solver_flex(state->solver, s);
        const flex_vectors *own = &state->vectors[s];
        for (size_t n = 0; n < flex->model->node_count; n++) {
            if (of_last == 0) /* the last may not be a number */
                own->direction[n] = fem_float4_all(0);
            own->direction[n] = fem_float4_add_scaled(own->move[n], of_last, own->direction[n]);
            own->change[n] = -flex->work.gradient[n];
        }
    }
    return -slope(state);
}

static void step(cg_state *state, double length)
{
    sim_island_solver *solver = state->solver;
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_flex *flex = sim_solver_flex(solver, s);
        const flex_vectors *own = &state->vectors[s];
        sim_nodal_add_scaled(flex, flex->state.z, own->start, (float)length, own->direction);
    }
    sim_contacts_solve(solver);
    sim_stage_gradient(solver, true);
}

/* Finds a zero of the slope, by secants within a bracket. Returns the step length. */
static double line_search(cg_state *state, double descent, bool whole)
{
    double length = 1, low = 0, low_slope = -descent, high = HUGE_VAL, high_slope = 0;
    for (int tries = 1;; tries++) {
        step(state, length);
        double rise = slope(state);
        bool is_short = rise < -WOLFE * descent && !(whole || tries > 2 || length >= LONGEST);
        bool is_long = !(rise <= (whole ? OVERSHOOT : WOLFE) * descent);
        if (!(is_short || is_long) || tries == MAX_TRIES)
            return length;
        if (is_short) {
            low = length;
            low_slope = rise;
        }
        if (is_long) {
            high = length;
            high_slope = isfinite(rise) ? rise : HUGE_VAL;
        } else if (high == HUGE_VAL) {
            length = fem_min(length * descent / fem_max(descent + rise, descent / 4), LONGEST);
        }
        if (high < HUGE_VAL)
            length = low + (high - low) * fem_clamp(low_slope / (low_slope - high_slope), 0.1, 0.9);
    }
}

/* Nesterov's momentum, with the coefficient k / (k + 3) after k full steps in a row. */
static double set_momentum_direction(cg_state *state)
{
    state->run = state->taken == 1 ? state->run + 1 : 0;
    float share = (float)(state->run / (state->run + 3));
    for (size_t s = 0; s < state->solver->flexible.count; s++) {
        const flex_vectors *own = &state->vectors[s];
        size_t count = sim_solver_flex(state->solver, s)->model->node_count;
        for (size_t n = 0; n < count; n++) {
            own->ahead[n] = share * (own->ahead[n] + own->move[n]);
            own->direction[n] = own->move[n] + own->ahead[n];
        }
        state->solver->stats->operations += (double)count * 2 * SIM_COST_VECTOR;
    }
    return -slope(state);
}

/* The Jacobi direction, for when the method has not given a descent direction. */
static double set_jacobi_direction(cg_state *state)
{
    for (size_t s = 0; s < state->solver->flexible.count; s++) {
        const sim_piece *piece = state->solver->flexible.items[s]->piece;
        const sim_flex *flex = piece->flex;
        const sim_flex_model *model = flex->model;
        for (size_t n = 0; n < model->node_count; n++) {
            double stiffness = fem_mat_trace(fem_mat_from_float4(&model->diagonal[n]));
            state->vectors[s].move[n] = flex->work.gradient[n] /
                                        -(float)(stiffness + flex->work.inertia * model->masses[n]);
        }
        sim_nodal_project(piece, state->vectors[s].move);
    }
    return set_direction(state, 0);
}

/* Returns false if there is no descent direction. */
static bool iterate(cg_state *state)
{
    const sim_direction_method *method = state->method;
    bool plain = state->solver->settings->iterations > 0;
    propose(state);
    double descent = 0;
    if (!plain && !method->conjugates)
        descent = set_momentum_direction(state);
    else if (!plain && state->taken > 0)
        descent = set_direction(state, (float)conjugate_share(state));
    bool restarted = !(descent > 0);
    if (restarted)
        descent = set_direction(state, 0);
    if (!(descent > 0))
        descent = set_jacobi_direction(state);
    if (!(descent > 0))
        return false;
    state->taken = line_search(state, descent, plain || method->is_newton || !method->conjugates);
    if (restarted)
        state->run = -1;
    state->outcome.iterations++;
    return true;
}

static double gradient_size(const sim_island_solver *solver)
{
    double sum = 0;
    for (size_t s = 0; s < solver->flexible.count; s++) {
        const sim_flex *flex = sim_solver_flex(solver, s);
        sum += sim_nodal_dot(flex, flex->work.gradient, flex->work.gradient);
    }
    return sqrt(sum);
}

static void solve_fixed(cg_state *state)
{
    double first = gradient_size(state->solver);
    while (state->outcome.iterations < state->solver->settings->iterations && iterate(state))
        continue;
    state->outcome.residual = first == 0 ? 0 : gradient_size(state->solver) / first;
}

static void set_limits(cg_state *state)
{
    const sim_settings *settings = state->solver->settings;
    double nodes = USUAL_NODES;
    for (size_t s = 0; s < state->solver->flexible.count && !state->method->is_newton; s++)
        nodes = fem_max(nodes, (double)sim_solver_flex(state->solver, s)->model->node_count);
    state->patience = (size_t)((double)state->method->patience * sqrt(nodes / USUAL_NODES));
    double digits = fem_max(1, 1 + log10(SIM_DEFAULT_TOLERANCE / settings->tolerance));
    state->limit = (size_t)((double)(PATIENCES * state->patience) * digits);
}

/* Sets the outcome's residual. Returns whether it is small enough, or only rounding. */
static bool has_converged(cg_state *state, double goal)
{
    bool negligible = false;
    size_t *age = &state->preconditioner_age;
    state->outcome.residual =
        sim_stage_residual(state->solver, (*age)++ % WARP_INTERVAL == 0, &negligible);
    if (state->outcome.residual < PROGRESS * state->best) {
        state->best = state->outcome.residual;
        state->best_iteration = state->outcome.iterations;
    }
    return negligible || (state->outcome.residual <= goal && state->outcome.iterations > 0);
}

/* Takes one more iteration, unless the solve has diverged, stalled or reached its limit. */
static bool try_iteration(cg_state *state)
{
    size_t idle = state->outcome.iterations - state->best_iteration;
    return isfinite(state->outcome.residual) && state->outcome.iterations < state->limit &&
           idle < state->patience && iterate(state);
}

/* How many times the error that is left could be magnified and still be a small change. */
static double magnification(const cg_state *state)
{
    double times = MAX_MAGNIFICATION;
    if (state->solver->constraints || state->method->is_newton)
        return 1;
    for (size_t s = 0; s < state->solver->flexible.count; s++) {
        const sim_flex *flex = sim_solver_flex(state->solver, s);
        times = fem_min(times, SMALL_CHANGE * sim_nodal_max_norm(flex, flex->state.z) /
                                   (sim_nodal_max_norm(flex, flex->work.scaled) + 1e-300));
    }
    return times;
}

/* Iterative refinement. A small smooth error gives a node less force than the rounding of its
 * position does, and a local method then stalls. So this solves for `times` the residual force, and
 * scales the correction back. */
static void refine(cg_state *state, double times, double goal)
{
    sim_island_solver *solver = state->solver;
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_flex *flex = sim_solver_flex(solver, s);
        for (size_t n = 0; n < flex->model->node_count; n++) {
            state->vectors[s].before[n] = flex->state.z[n];
            flex->work.contact_forces[n] = (float)(1 - times) * flex->work.gradient[n];
        }
    }
    sim_stage_gradient(solver, false);
    double best = state->best;
    goal = times * fem_max(goal / 2, REFINEMENT * state->outcome.residual);
    state->best = HUGE_VAL;
    while (!has_converged(state, goal) && try_iteration(state))
        continue;
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_flex *flex = sim_solver_flex(solver, s);
        const fem_float4 *before = state->vectors[s].before;
        for (size_t n = 0; n < flex->model->node_count; n++) {
            flex->state.z[n] =
                fem_float4_add_scaled(before[n], (float)(1 / times), flex->state.z[n] - before[n]);
            flex->work.contact_forces[n] = fem_float4_all(0);
        }
    }
    sim_stage_gradient(solver, true);
    state->best = best;
    state->taken = 0;
}

static void solve_to_tolerance(cg_state *state)
{
    sim_island_solver *solver = state->solver;
    const sim_settings *settings = solver->settings;
    set_limits(state);
    state->best = HUGE_VAL;
    for (size_t updates = 0, refinements = 0;;) {
        bool lenient = solver->constraints &&
                       (state->method->is_newton || state->outcome.iterations >= STRICT_ITERATIONS);
        double goal = settings->tolerance * (lenient || settings->is_static ? 1 : STRICTNESS);
        if (has_converged(state, goal)) {
            if (!sim_contacts_update_multipliers(solver, &updates))
                break;
            sim_stage_gradient(solver, false);
            state->taken = 0;
        }
        double times = refinements < MAX_REFINEMENTS ? magnification(state) : 1;
        if (times >= MIN_MAGNIFICATION && state->outcome.residual < REFINE_BELOW) {
            state->taken = 0;
            refine(state, times, goal);
            refinements++;
        } else if (!try_iteration(state)) {
            break;
        }
    }
    state->outcome.converged = state->outcome.residual <= settings->tolerance;
}

sim_outcome sim_nonlinear_cg(sim_island_solver *solver, const sim_direction_method *method)
{
    cg_state state = {.solver = solver, .method = method};
    state.vectors = FEM_TAKE(&state.pool, flex_vectors, solver->flexible.count);
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_solver_body *solver_body = solver->flexible.items[s];
        size_t count = solver_body->flex->model->node_count;
        flex_vectors *own = &state.vectors[s];
        own->work = method->start(solver, solver_body, &state.pool);
        fem_float4 **vectors[] = {&own->move,   &own->direction, &own->change,
                                  &own->before, &own->ahead,     &own->start};
        for (size_t i = 0; i < FEM_COUNT(vectors); i++)
            *vectors[i] = FEM_TAKE(&state.pool, fem_float4, count);
    }
    sim_solver_charge(solver, SIM_TIME_SEARCH);
    sim_stage_gradient(solver, true);
    if (solver->settings->iterations > 0)
        solve_fixed(&state);
    else
        solve_to_tolerance(&state);
    fem_pool_free(&state.pool);
    return state.outcome;
}
