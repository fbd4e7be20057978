#include "solve/study/nonlinear_cg.h"

#include "constraint/contact_solver.h"
#include "model/nodal.h"
#include "solve/flops.h"

#include <string.h>

enum {
    MOST_TRIES = 14,
    MOST_ANCHORINGS = 3,
    MOST_REFINEMENTS = 4,
    PATIENCES = 3,
    WARP_INTERVAL = 40
};

/* A step is long enough, and short enough, when the slope at its end is within this share of the
 * fall at its start. A move that is meant to be taken whole has the wider bound. */
static const double LEVEL = 0.25, OVERSHOOT = 0.9, LONGEST = 8;

/* These methods leave their error in the smoothest motion, where it adds up from step to step, so
 * they go on to this share of the tolerance; among contacts, which may never allow that, only for a
 * few iterations. */
static const double STRICTNESS = 0.1;
enum { STRICT_ITERATIONS = 16 };

/* A method's patience is for this many nodes. News takes longer to cross more. */
static const double USUAL_NODES = 500;

/* A residual has made progress when it is below this share of the best so far. */
static const double PROGRESS = 0.7;

/* A refinement changes the displacement by about SMALL_CHANGE of itself, and lowers the error to
 * REFINEMENT of what it was. */
static const double SMALL_CHANGE = 0.02, REFINEMENT = 0.03;
static const double LEAST_MAGNIFICATION = 20, MOST_MAGNIFICATION = 1e4;
static const double NEARLY_THERE = 0.1; /* a residual */

typedef struct {
    void *work;
    fem_float4 *move, *direction, *change; /* the last: of the gradient along the last direction */
    fem_float4 *before;                    /* z, during a refinement */
    fem_float4 *ahead;                     /* how far z is beyond where the moves have led */
    fem_float4 *foot;                      /* z, before the line search */
} course;

typedef struct {
    sim_island_solver *island;
    const sim_direction_method *method;
    course *courses; /* by solid */
    double taken;    /* of the last direction; 0 if that is of no more use */
    double run;      /* iterations since Nesterov's rule last started anew */
    sim_outcome outcome;
    size_t patience, limit, preconditioner_age;
    double best; /* the residual when it last made progress */
    size_t best_iteration;
    fem_pool pool;
} descent;

/* The gradients of solids belong to one energy when each is weighed by its rate. */
static double slope(const descent *state)
{
    double sum = 0;
    for (size_t s = 0; s < state->island->flexes.count; s++) {
        const sim_flex *flex = sim_solver_flex(state->island, s);
        sum +=
            flex->work.rate * sim_nodal_dot(flex, flex->work.gradient, state->courses[s].direction);
        state->island->stats->operations += (double)flex->model->node_count * SIM_COST_VECTOR;
    }
    return sum;
}

static void propose(descent *state)
{
    sim_island_solver *solver = state->island;
    sim_contact_hessian_assemble(solver);
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const course *own = &state->courses[s];
        const sim_flex *flex = sim_solver_flex(solver, s);
        memcpy(own->foot, flex->state.z, flex->model->node_count * sizeof *own->foot);
        state->method->propose(own->work, own->move, state->taken);
        sim_nodal_confine(solver->bodies[solver->flexes.items[s]].piece, own->move);
    }
    sim_solver_charge(solver, SIM_TIME_SEARCH);
}

/* The share of the last direction that makes the next one conjugate to it. */
static double conjugate_share(const descent *state)
{
    double along = 0, curvature = 0;
    for (size_t s = 0; s < state->island->flexes.count; s++) {
        const sim_flex *flex = sim_solver_flex(state->island, s);
        const course *own = &state->courses[s];
        for (size_t n = 0; n < flex->model->node_count; n++)
            own->change[n] += flex->work.gradient[n];
        along += flex->work.rate * sim_nodal_dot(flex, own->move, own->change);
        curvature += flex->work.rate * sim_nodal_dot(flex, own->direction, own->change);
        state->island->stats->operations += (double)flex->model->node_count * 4 * SIM_COST_VECTOR;
    }
    return curvature > 0 && along < 0 ? -along / curvature : 0;
}

/* Returns how steeply the energy falls along the new direction. */
static double aim(descent *state, float of_last)
{
    for (size_t s = 0; s < state->island->flexes.count; s++) {
        const sim_flex *flex = sim_solver_flex(state->island, s);
        const course *own = &state->courses[s];
        for (size_t n = 0; n < flex->model->node_count; n++) {
            if (of_last == 0) /* the last may not be a number */
                own->direction[n] = fem_float4_all(0);
            own->direction[n] = fem_float4_add_scaled(own->move[n], of_last, own->direction[n]);
            own->change[n] = -flex->work.gradient[n];
        }
    }
    return -slope(state);
}

static void step(const descent *state, double length)
{
    sim_island_solver *solver = state->island;
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_flex *flex = sim_solver_flex(solver, s);
        const course *own = &state->courses[s];
        for (size_t n = 0; n < flex->model->node_count; n++)
            flex->state.z[n] =
                fem_float4_add_scaled(own->foot[n], (float)length, own->direction[n]);
    }
    if (solver->constraints)
        sim_contacts_solve(solver);
    sim_stage_gradient(solver, true);
}

/* Looks for where the slope is level, by secants within a bracket. Returns the length. */
static double search_line(const descent *state, double fall, bool whole)
{
    double length = 1, low = 0, low_slope = -fall, high = HUGE_VAL, high_slope = 0;
    for (int tries = 1;; tries++) {
        step(state, length);
        double rise = slope(state);
        bool is_short = rise < -LEVEL * fall && !(whole || tries > 2 || length >= LONGEST);
        bool is_long = !(rise <= (whole ? OVERSHOOT : LEVEL) * fall);
        if (!(is_short || is_long) || tries == MOST_TRIES)
            return length;
        if (is_short) {
            low = length;
            low_slope = rise;
        }
        if (is_long) {
            high = length;
            high_slope = isfinite(rise) ? rise : HUGE_VAL;
        } else if (high == HUGE_VAL) {
            length = fem_min(length * fall / fem_max(fall + rise, fall / 4), LONGEST);
        }
        if (high < HUGE_VAL)
            length = low + (high - low) * fem_clamp(low_slope / (low_slope - high_slope), 0.1, 0.9);
    }
}

/* Nesterov's rule: z runs ahead of where the moves have led, by a share of their last advance that
 * grows for as long as all goes well. */
static double aim_ahead(descent *state)
{
    state->run = state->taken == 1 ? state->run + 1 : 0;
    float share = (float)(state->run / (state->run + 3));
    for (size_t s = 0; s < state->island->flexes.count; s++) {
        const course *own = &state->courses[s];
        size_t count = sim_solver_flex(state->island, s)->model->node_count;
        for (size_t n = 0; n < count; n++) {
            own->ahead[n] = share * (own->ahead[n] + own->move[n]);
            own->direction[n] = own->move[n] + own->ahead[n];
        }
        state->island->stats->operations += (double)count * 2 * SIM_COST_VECTOR;
    }
    return -slope(state);
}

/* For when the method has found no way down: each node moves as if it were alone. */
static double aim_downhill(descent *state)
{
    for (size_t s = 0; s < state->island->flexes.count; s++) {
        const sim_piece *piece = state->island->bodies[state->island->flexes.items[s]].piece;
        const sim_flex *flex = piece->flex;
        for (size_t n = 0; n < flex->model->node_count; n++) {
            double stiffness = fem_mat_trace(fem_mat_from_float4(&flex->model->diagonal[n]));
            state->courses[s].move[n] =
                flex->work.gradient[n] /
                -(float)(stiffness + flex->work.inertia * flex->model->masses[n]);
        }
        sim_nodal_confine(piece, state->courses[s].move);
    }
    return aim(state, 0);
}

/* Returns false if no way leads down. */
static bool iterate(descent *state)
{
    const sim_direction_method *method = state->method;
    bool plain = state->island->settings->iterations > 0;
    propose(state);
    double fall = 0;
    if (!plain && !method->conjugates)
        fall = aim_ahead(state);
    else if (!plain && state->taken > 0)
        fall = aim(state, (float)conjugate_share(state));
    bool restarted = !(fall > 0);
    if (restarted)
        fall = aim(state, 0);
    if (!(fall > 0))
        fall = aim_downhill(state);
    if (!(fall > 0))
        return false;
    state->taken = search_line(state, fall, plain || method->is_newton || !method->conjugates);
    if (restarted)
        state->run = -1;
    state->outcome.iterations++;
    return true;
}

static double gradient_size(const sim_island_solver *solver)
{
    double sum = 0;
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_flex *flex = sim_solver_flex(solver, s);
        sum += sim_nodal_dot(flex, flex->work.gradient, flex->work.gradient);
    }
    return sqrt(sum);
}

static void descend_plainly(descent *state)
{
    double first = gradient_size(state->island);
    while (state->outcome.iterations < state->island->settings->iterations && iterate(state))
        continue;
    state->outcome.residual = first == 0 ? 0 : gradient_size(state->island) / first;
}

static void set_limits(descent *state)
{
    const sim_settings *settings = state->island->settings;
    double nodes = USUAL_NODES;
    for (size_t s = 0; s < state->island->flexes.count && !state->method->is_newton; s++)
        nodes = fem_max(nodes, (double)sim_solver_flex(state->island, s)->model->node_count);
    state->patience = (size_t)((double)state->method->patience * sqrt(nodes / USUAL_NODES));
    double digits = fem_max(1, 1 + log10(SIM_DEFAULT_TOLERANCE / settings->tolerance));
    state->limit = (size_t)((double)(PATIENCES * state->patience) * digits);
}

/* Sets the outcome's residual. Returns whether it is small enough, or only rounding. */
static bool has_arrived(descent *state, double goal)
{
    bool negligible = false;
    size_t *age = &state->preconditioner_age;
    state->outcome.residual =
        sim_stage_residual(state->island, (*age)++ % WARP_INTERVAL == 0, &negligible);
    if (state->outcome.residual < PROGRESS * state->best) {
        state->best = state->outcome.residual;
        state->best_iteration = state->outcome.iterations;
    }
    return negligible || (state->outcome.residual <= goal && state->outcome.iterations > 0);
}

/* Takes one more iteration, unless there is no hope in that. */
static bool go_on(descent *state)
{
    size_t idle = state->outcome.iterations - state->best_iteration;
    return isfinite(state->outcome.residual) && state->outcome.iterations < state->limit &&
           idle < state->patience && iterate(state);
}

/* How many times the error that is left could be magnified and still be a small change. */
static double magnification(const descent *state)
{
    double times = MOST_MAGNIFICATION;
    if (state->island->constraints || state->method->is_newton)
        return 1;
    for (size_t s = 0; s < state->island->flexes.count; s++) {
        const sim_flex *flex = sim_solver_flex(state->island, s);
        times = fem_min(times, SMALL_CHANGE * sim_nodal_largest(flex, flex->state.z) /
                                   (sim_nodal_largest(flex, flex->work.scaled) + 1e-300));
    }
    return times;
}

/* A small smooth error gives a node less force than the rounding of its position does, and a method
 * that looks only at neighbours then stalls. So this loads the solids with many times the force
 * that is out of balance, and takes that share of their answer. */
static void refine(descent *state, double times, double goal)
{
    sim_island_solver *solver = state->island;
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_flex *flex = sim_solver_flex(solver, s);
        for (size_t n = 0; n < flex->model->node_count; n++) {
            state->courses[s].before[n] = flex->state.z[n];
            flex->work.contact_forces[n] = (float)(1 - times) * flex->work.gradient[n];
        }
    }
    sim_stage_gradient(solver, false);
    double best = state->best;
    goal = times * fem_max(goal / 2, REFINEMENT * state->outcome.residual);
    state->best = HUGE_VAL;
    while (!has_arrived(state, goal) && go_on(state))
        continue;
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_flex *flex = sim_solver_flex(solver, s);
        const fem_float4 *before = state->courses[s].before;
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

static void descend_fully(descent *state)
{
    sim_island_solver *solver = state->island;
    const sim_settings *settings = solver->settings;
    set_limits(state);
    state->best = HUGE_VAL;
    for (size_t anchorings = 0, refinements = 0;;) {
        bool lenient = solver->constraints &&
                       (state->method->is_newton || state->outcome.iterations >= STRICT_ITERATIONS);
        double goal = settings->tolerance * (lenient || settings->is_static ? 1 : STRICTNESS);
        if (has_arrived(state, goal)) {
            if (!solver->constraints || anchorings++ >= MOST_ANCHORINGS ||
                !sim_contacts_update_multipliers(solver))
                break;
            sim_stage_gradient(solver, false);
            state->taken = 0;
        }
        double times = refinements < MOST_REFINEMENTS ? magnification(state) : 1;
        if (times >= LEAST_MAGNIFICATION && state->outcome.residual < NEARLY_THERE) {
            state->taken = 0;
            refine(state, times, goal);
            refinements++;
        } else if (!go_on(state)) {
            break;
        }
    }
    state->outcome.converged = state->outcome.residual <= settings->tolerance;
}

sim_outcome sim_nonlinear_cg(sim_island_solver *solver, const sim_direction_method *method)
{
    descent state = {.island = solver, .method = method};
    state.courses = FEM_TAKE(&state.pool, course, solver->flexes.count);
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_solver_body *solver_body = &solver->bodies[solver->flexes.items[s]];
        size_t count = solver_body->piece->flex->model->node_count;
        course *own = &state.courses[s];
        own->work = method->start(solver, solver_body, &state.pool);
        fem_float4 **vectors[] = {&own->move,   &own->direction, &own->change,
                                  &own->before, &own->ahead,     &own->foot};
        for (size_t i = 0; i < FEM_COUNT(vectors); i++)
            *vectors[i] = FEM_TAKE(&state.pool, fem_float4, count);
    }
    sim_solver_charge(solver, SIM_TIME_SEARCH);
    sim_stage_gradient(solver, true);
    if (solver->settings->iterations > 0)
        descend_plainly(&state);
    else
        descend_fully(&state);
    fem_pool_free(&state.pool);
    return state.outcome;
}
