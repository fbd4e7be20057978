#include "constraint/rigid_newton.h"

#include "mechanics/sparse/cholesky.h"

#include <string.h>

enum { MAX_ROUNDS = 8, MAX_ITERATIONS = 40, MAX_LINE_STEPS = 30 };

/* The added compliance starts at this share of the heaviest piece's inverse mass, or of a flex's
 * compliance if that is less, and shrinks by the same factor in each of the first rounds. */
static const double PROXIMAL_SHARE = 0.2;

typedef struct {
    double at[6];
} twist;

typedef struct {
    fem_vec3 trial, along; /* the impulse before projection, and its change along the step */
    double stiffness;      /* one over the whole compliance [kg] */
    double radius;         /* of the friction cone at the start of the round */
} row_state;

struct sim_rigid_newton {
    fem_cholesky pattern, matrix;
    fem_mat3 *inertias; /* in world axes */
    twist *masks;       /* 0 on the axes along which a piece cannot move */
    twist *moved, *gradient, *step;
    twist *imbalance; /* the gradient that the last round left: momentum that no impulse gave */
    float *vector;
    row_state *rows;
    double
        secant; /* see project: it rises when a light piece is thrown past where it would stick */
    bool factored; /* and the last step with that factor was whole */
};

static sim_rigid_newton *analyse(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    if (constraints->newton)
        return constraints->newton;
    sim_rigid_newton *newton = FEM_TAKE(&constraints->pool, sim_rigid_newton, 1);
    uint32_t *edges = FEM_NEW(uint32_t, 2 * constraints->pair_count);
    size_t edge_count = 0;
    for (size_t p = 0; p < constraints->pair_count; p++) {
        const uint32_t *bodies = constraints->rows[constraints->pairs[p].first].bodies;
        if (!bodies[0] || !bodies[1] || bodies[0] == bodies[1])
            continue;
        edges[2 * edge_count] = bodies[0] - 1;
        edges[2 * edge_count++ + 1] = bodies[1] - 1;
    }
    fem_vec3 *places = FEM_NEW(fem_vec3, solver->body_count);
    for (size_t m = 0; m < solver->body_count; m++)
        places[m] = solver->bodies[m].piece->state.centre;
    fem_groups graph = fem_graph_of_groups(edges, 2, edge_count, solver->body_count);
    fem_cholesky_analyse(&newton->pattern, &graph, places, solver->body_count, 6,
                         &constraints->pool);
    fem_groups_free(&graph);
    fem_free(places);
    fem_free(edges);
    return constraints->newton = newton;
}

double FEM_VARIANT(sim_rigid_newton_cost)(sim_island_solver *solver, double most)
{
    /* Among a flex's iterations one factor serves many solves. */
    double iterations =
        solver->body_count <= SIM_HEAP_PIECES && solver->flexible.count > 0 ? 6 : 60;
    const double sweeps_per_assembly = 6, multiplications_per_row = 60;
    if (iterations * sweeps_per_assembly > most)
        return HUGE_VAL;
    double rows = (double)solver->constraints->coupled_count;
    return iterations *
           (sweeps_per_assembly + analyse(solver)->pattern.work / (multiplications_per_row * rows));
}

static void allocate(sim_rigid_newton *newton, sim_island_solver *solver)
{
    fem_pool *pool = &solver->constraints->pool;
    size_t count = solver->body_count;
    newton->matrix = fem_cholesky_new(&newton->pattern, pool);
    newton->inertias = FEM_TAKE(pool, fem_mat3, count);
    newton->masks = FEM_TAKE(pool, twist, count);
    newton->moved = FEM_TAKE(pool, twist, count);
    newton->gradient = FEM_TAKE(pool, twist, count);
    newton->imbalance = FEM_TAKE(pool, twist, count);
    newton->step = FEM_TAKE(pool, twist, count);
    newton->vector = FEM_TAKE(pool, float, 6 * count);
    newton->rows = FEM_TAKE(pool, row_state, solver->constraints->coupled_count);
    for (size_t m = 0; m < count; m++) {
        const sim_piece *piece = solver->bodies[m].piece;
        newton->inertias[m] = fem_mat_rotate(piece->state.rotation, piece->state.inertia);
        for (int i = 0; i < 6; i++)
            newton->masks[m].at[i] = !(piece->held_axes & (i < 3 ? 1U << i : FEM_FIXED_ROTATION));
    }
}

static twist momentum_of(const sim_island_solver *solver, size_t m, const twist *velocity)
{
    const double *w = velocity->at, mass = solver->bodies[m].piece->mass;
    fem_vec3 angular =
        fem_mat_apply(solver->constraints->newton->inertias[m], fem_vec(w[3], w[4], w[5]));
    return (twist){{mass * w[0], mass * w[1], mass * w[2], angular.x, angular.y, angular.z}};
}

static double twist_dot(const twist *a, const twist *b)
{
    double sum = 0;
    for (int i = 0; i < 6; i++)
        sum += a->at[i] * b->at[i];
    return sum;
}

/* Projects a trial impulse on what the row allows. `slope` may be NULL, or gets the derivative.
 * Along a slip that is 0, and it gets the share `secant` of the secant's instead. */
FEM_INLINE fem_vec3 project(const sim_row *row, const row_state *state, fem_vec3 trial,
                            fem_mat3 *slope, double secant)
{
    bool joint = row->limit > 0;
    fem_vec3 bounded = joint ? trial : fem_vec(0, trial.y, trial.z);
    double square = fem_dot(bounded, bounded), radius = joint ? row->limit : state->radius;
    double share = square > radius * radius ? radius / sqrt(square) : radius > 0;
    if (slope) {
        *slope = fem_mat_diagonal(share);
        if (share < 1 && share > 0)
            *slope = fem_mat_add_scaled(*slope, (secant - 1) * share / square,
                                        fem_mat_outer(bounded, bounded));

        if (!joint)
            slope->row[0].x = trial.x > 0 && trial.x < row->max_normal;
    }
    bounded = fem_scale(bounded, share);
    if (!joint)
        bounded.x = fem_clamp(trial.x, 0, row->max_normal);
    return bounded;
}

/* A row that is apart, and was so at the start of the round, adds nothing. */
static bool is_idle(const sim_row *row, const row_state *state, double normal)
{
    return state->stiffness == 0 ||
           (row->limit == 0 && normal <= 0 && state->radius <= SIM_NO_FRICTION &&
            fem_float4_sum(row->impulse * row->impulse) <= 2 * SIM_NO_FRICTION * SIM_NO_FRICTION);
}

/* Sets the gradient, and the largest velocity that it could give its own piece, and the heaviest.
 */
static void find_gradient(sim_island_solver *solver, double errors[2])
{
    const sim_contact_solver *constraints = solver->constraints;
    sim_rigid_newton *newton = constraints->newton;
    for (size_t m = 0; m < solver->body_count; m++) {
        newton->gradient[m] = momentum_of(solver, m, &newton->moved[m]);
        for (int i = 0; i < 6; i++)
            newton->gradient[m].at[i] += newton->imbalance[m].at[i];
    }

    for (size_t r = 0; r < constraints->coupled_count; r++) {
        const sim_row *row = &constraints->rows[r];
        const row_state *state = &newton->rows[r];
        if (is_idle(row, state, state->trial.x))
            continue;
        fem_vec3 change =
            fem_sub(project(row, state, state->trial, NULL, 0), fem_from_float4(row->impulse));
        change = fem_mat_apply_transposed(fem_mat_from_float4(&row->axes), change);
        for (int s = 0; s < 2; s++, change = fem_scale(change, -1)) {
            if (!row->bodies[s])
                continue;
            fem_vec3 moment = fem_cross(fem_from_float4(row->arms[s]), change);
            double *gradient = newton->gradient[row->bodies[s] - 1].at;
            FEM_UNROLL
            for (int i = 0; i < 3; i++) {
                gradient[i] -= change.at[i];
                gradient[3 + i] -= moment.at[i];
            }
        }
    }
    errors[0] = errors[1] = 0;
    for (size_t m = 0; m < solver->body_count; m++) {
        const sim_piece *piece = solver->bodies[m].piece;
        for (int i = 0; i < 6; i++) {
            newton->gradient[m].at[i] *= newton->masks[m].at[i];
            double impulse = fabs(newton->gradient[m].at[i]) / (i < 3 ? 1 : piece->gyration_radius);
            errors[0] = fem_max(errors[0], impulse / piece->mass);
            errors[1] = fem_max(errors[1], impulse / constraints->heaviest);
        }
    }
}

/* Adds J^T slope J of a pair's rows to the matrix. */
static void add_pair(const sim_contact_solver *constraints, const sim_contact_pair *pair)
{
    const sim_rigid_newton *newton = constraints->newton;
    const uint32_t *bodies = constraints->rows[pair->first].bodies;
    int first = bodies[0] ? 0 : 6, end = bodies[1] ? 12 : 6;
    fem_double4 sums[12][12];
    bool any = false;
    for (size_t r = pair->first; r < pair->end && first < end; r++) {
        const sim_row *row = &constraints->rows[r];
        const row_state *state = &newton->rows[r];
        if (is_idle(row, state, state->trial.x))
            continue;
        fem_mat3 slope;
        project(row, state, state->trial, &slope, newton->secant);
        fem_double4 columns[12], slopes[3];
        for (int a = 0; a < 3; a++)
            slopes[a] =
                state->stiffness * (fem_double4){slope.row[a].x, slope.row[a].y, slope.row[a].z, 0};
        fem_float4 jacobian[12];
        sim_row_jacobian(jacobian, row, 0);
        sim_row_jacobian(jacobian + 6, row, 1);
        for (int i = first; i < end; i++) {
            fem_double4 column = columns[i] = __builtin_convertvector(jacobian[i], fem_double4);
            fem_double4 pushed =
                column[0] * slopes[0] + column[1] * slopes[1] + column[2] * slopes[2];
            for (int j = first; j <= i; j++)
                sums[i][j] = any ? sums[i][j] + pushed * columns[j] : pushed * columns[j];
        }
        any = true;
    }
    for (int s = first / 6; s < end / 6 && any; s++)
        for (int t = first / 6; t < end / 6; t++) {
            if (t > s && bodies[0] != bodies[1])
                continue;
            double block[36];
            for (int e = 0; e < 36; e++) {
                int i = 6 * s + e / 6, j = 6 * t + e % 6;
                fem_double4 sum = sums[FEM_MAX(i, j)][FEM_MIN(i, j)];
                block[e] = (sum[0] + sum[1] + sum[2]) * newton->masks[bodies[s] - 1].at[e / 6] *
                           newton->masks[bodies[t] - 1].at[e % 6];
            }
            fem_cholesky_add(&newton->matrix, bodies[s] - 1, bodies[t] - 1, block, 6, 0, 6);
        }
}

static void factor(sim_island_solver *solver)
{
    const sim_contact_solver *constraints = solver->constraints;
    sim_rigid_newton *newton = constraints->newton;
    fem_cholesky_clear(&newton->matrix);
    for (size_t m = 0; m < solver->body_count; m++) {
        fem_mat3 mass = fem_mat_diagonal(solver->bodies[m].piece->mass);
        fem_cholesky_add(&newton->matrix, m, m, (const double *)&mass, 3, 0, 3);
        fem_cholesky_add(&newton->matrix, m, m, (const double *)&newton->inertias[m], 3, 3, 3);
    }
    for (size_t p = 0; p < constraints->pair_count; p++)
        add_pair(constraints, &constraints->pairs[p]);
    FEM_VARIANT(fem_cholesky_factor)(&newton->matrix, solver->threads);
    solver->stats->newton_iterations++;
}

static void find_step(sim_island_solver *solver)
{
    const sim_contact_solver *constraints = solver->constraints;
    sim_rigid_newton *newton = constraints->newton;
    for (size_t i = 0; i < 6 * solver->body_count; i++)
        newton->vector[i] = (float)-newton->gradient[i / 6].at[i % 6];
    FEM_VARIANT(fem_cholesky_solve)(&newton->matrix, newton->vector, solver->threads);
    for (size_t i = 0; i < 6 * solver->body_count; i++)
        newton->step[i / 6].at[i % 6] = newton->vector[i] * newton->masks[i / 6].at[i % 6];
    for (size_t r = 0; r < constraints->coupled_count; r++) {
        const sim_row *row = &constraints->rows[r];
        fem_vec3 velocity = {0};
        for (int s = 0; s < 2; s++) {
            if (!row->bodies[s])
                continue;
            const double *w = newton->step[row->bodies[s] - 1].at;
            fem_vec3 swing = fem_cross(fem_vec(w[3], w[4], w[5]), fem_from_float4(row->arms[s]));
            velocity =
                fem_add_scaled(velocity, s ? -1 : 1, fem_add(fem_vec(w[0], w[1], w[2]), swing));
        }
        newton->rows[r].along = fem_scale(fem_mat_apply(fem_mat_from_float4(&row->axes), velocity),
                                          -newton->rows[r].stiffness);
    }
}

/* The slope of the convex function, at that multiple of the step. */
static double slope_at(const sim_island_solver *solver, double length)
{
    const sim_contact_solver *constraints = solver->constraints;
    const sim_rigid_newton *newton = constraints->newton;
    double slope = 0;
    for (size_t m = 0; m < solver->body_count; m++) {
        twist momentum = momentum_of(solver, m, &newton->step[m]);
        slope += twist_dot(&momentum, &newton->moved[m]) +
                 twist_dot(&newton->imbalance[m], &newton->step[m]) +
                 length * twist_dot(&momentum, &newton->step[m]);
    }
    for (size_t r = 0; r < constraints->coupled_count; r++) {
        const sim_row *row = &constraints->rows[r];
        const row_state *state = &newton->rows[r];
        if (is_idle(row, state, state->trial.x + length * state->along.x))
            continue;
        fem_vec3 impulse =
            project(row, state, fem_add_scaled(state->trial, length, state->along), NULL, 0);
        slope += fem_dot(state->along, fem_sub(impulse, fem_from_float4(row->impulse))) /
                 state->stiffness;
    }
    return slope;
}

/* Finds where the slope, which rises, is about 0, by the Illinois method. Returns 0 if the step
 * does not descend. */
static double line_search(const sim_island_solver *solver)
{
    double ends[2] = {0, 1}, slopes[2] = {0, slope_at(solver, 1)};
    for (size_t m = 0; m < solver->body_count; m++)
        slopes[0] += twist_dot(&solver->constraints->newton->gradient[m],
                               &solver->constraints->newton->step[m]);
    double small = -0.1 * slopes[0], length = 1;
    if (!(small > 0))
        return 0;
    if (slopes[1] <= small)
        return 1;
    for (int tries = 0, last = -1; tries < MAX_LINE_STEPS; tries++) {
        length = (ends[0] * slopes[1] - ends[1] * slopes[0]) / (slopes[1] - slopes[0]);
        double slope = slope_at(solver, length);
        if (fabs(slope) <= small)
            break;
        int end = slope > 0;
        slopes[!end] *= end == last ? 0.5 : 1;
        ends[end] = length;
        slopes[end] = slope;
        last = end;
    }
    return length;
}

static void begin_round(sim_island_solver *solver, double added)
{
    const sim_contact_solver *constraints = solver->constraints;
    memset(constraints->newton->moved, 0, solver->body_count * sizeof(twist));
    for (size_t r = 0; r < constraints->coupled_count; r++) {
        const sim_row *row = &constraints->rows[r];
        row_state *state = &constraints->newton->rows[r];
        state->stiffness =
            row->normal_mass > 0 ? 1 / (row->compliance > 0 ? row->compliance : added) : 0;
        state->radius = sim_friction_bound(row, FEM_MAX(row->impulse[0], 0));
        state->trial =
            fem_add_scaled(fem_from_float4(row->impulse), -state->stiffness,
                           fem_from_float4(sim_row_residual(row, constraints->responses)));
    }
}

/* Takes over the round's impulses and velocities. Returns the largest residual that it leaves, of
 * the added compliance and of the cone's old radius. */
static double end_round(sim_island_solver *solver, double added)
{
    const sim_contact_solver *constraints = solver->constraints;
    const sim_rigid_newton *newton = constraints->newton;
    double worst = 0;
    for (size_t r = 0; r < constraints->coupled_count; r++) {
        sim_row *row = &constraints->rows[r];
        const row_state *state = &newton->rows[r];
        if (is_idle(row, state, state->trial.x))
            continue;
        fem_vec3 impulse = project(row, state, state->trial, NULL, 0);
        double change = fem_distance(impulse, fem_from_float4(row->impulse));
        double wanted = fem_min(fem_length(fem_vec(0, state->trial.y, state->trial.z)),
                                sim_friction_bound(row, (float)impulse.x));
        if (row->compliance == 0)
            worst = fem_max(worst, added * change);
        if (row->limit == 0)
            worst = fem_max(worst, fabs(wanted - fem_length(fem_vec(0, impulse.y, impulse.z))) /
                                       constraints->heaviest);
        row->impulse = fem_float4_from(impulse);
    }
    for (size_t m = 0; m < solver->body_count; m++)
        for (int i = 0; i < 6; i++)
            constraints->responses[m + 1].now.both[i + i / 3] += (float)newton->moved[m].at[i];
    return worst;
}

/* Returns whether it converged. */
static bool minimise(sim_island_solver *solver)
{
    const sim_contact_solver *constraints = solver->constraints;
    sim_rigid_newton *newton = constraints->newton;
    double length = 0, last = HUGE_VAL;
    for (int iteration = 0;; iteration++) {
        /* A whole step leaves a light piece where its heavy neighbours put it. */
        double errors[2];
        find_gradient(solver, errors);

        if (errors[length == 1] <= constraints->tolerance)
            return true;
        if (iteration == MAX_ITERATIONS)
            return false;
        /* The factor is kept while each step with it gains a digit. */
        bool fresh = !newton->factored || errors[1] > last / 10;
        if (fresh)
            factor(solver);
        last = errors[1];
        find_step(solver);
        length = line_search(solver);
        newton->factored = length == 1;
        newton->secant = length < 0.5 ? 1 : newton->secant / 4;

        if (!(length > 0) && fresh) /* rounding hides any further descent */
            return true;
        for (size_t i = 0; i < 6 * solver->body_count; i++)
            newton->moved[i / 6].at[i % 6] += length * newton->step[i / 6].at[i % 6];
        for (size_t r = 0; r < constraints->coupled_count; r++)
            newton->rows[r].trial =
                fem_add_scaled(newton->rows[r].trial, length, newton->rows[r].along);
    }
}

/* That of the stiffest pair on a flex, with its rows side by side [1/kg]. A rigid contact in series
 * with it must be stiffer, or its impulse would lag behind the flex's iterations. */
static double least_compliance(const sim_contact_solver *constraints)
{
    double most = 0;
    for (const sim_contact_pair *pair = constraints->pairs;
         pair < constraints->pairs + constraints->pair_count; pair++) {
        double stiffness = 0;
        for (const sim_row *row = constraints->rows + pair->first;
             row < constraints->rows + pair->end; row++)
            if (row->compliance > 0 && row->impulse[0] > 0 && row->bodies[0] != row->bodies[1])
                stiffness += 1 / row->compliance;
        most = fem_max(most, stiffness);
    }
    return 1 / most;
}

void FEM_VARIANT(sim_rigid_newton_solve)(sim_island_solver *solver, bool rough)
{
    sim_rigid_newton *newton = analyse(solver);
    if (!newton->rows)
        allocate(newton, solver);
    if (solver->constraints->balanced)
        memset(newton->imbalance, 0, solver->body_count * sizeof(twist));
    solver->constraints->balanced = false;

    double added =
        fem_min(1 / solver->constraints->heaviest, least_compliance(solver->constraints));
    for (int round = 0; round < (rough ? 1 : MAX_ROUNDS); round++) {
        added *= round < 4 ? PROXIMAL_SHARE : 1;
        begin_round(solver, added);
        newton->factored &= rough;
        bool converged = minimise(solver);
        solver->stats->contact_solves_unconverged += !converged;
        memcpy(newton->imbalance, newton->gradient, solver->body_count * sizeof(twist));
        if (end_round(solver, added) <= solver->constraints->tolerance && converged)
            return;
    }
}
