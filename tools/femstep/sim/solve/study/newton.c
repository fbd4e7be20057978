#include "solve/study/newton.h"

#include "model/flops.h"
#include "model/nodal.h"
#include "solve/study/nonlinear_cg.h"
#include "solve/tet_matrix.h"

enum { PATIENCE = 40 };

/* A step that the line search cut below this share came from a Hessian that is indefinite, or valid
 * over too short a range. The next is shifted (Levenberg), until steps are accepted again. */
static const double POOR_MOVE = 0.3, FIRST_SHIFT = 0.01, SHIFT_FACTOR = 4, MAX_SHIFT = 1e4;

/* So did a step of this many times the piece's bounding radius, which is not even tried. */
static const double MAX_MOVE = 4;

/* Rounding must not decide how a free body's rigid motion is resisted, so its inertia is at least
 * this share of the stiffness of its slowest vibration. */
static const double MIN_INERTIA = 1e-3;

/* A pin is a spring of this many times its node's stiffness. */
static const double PIN_STIFFNESS = 1e7;

typedef struct {
    sim_island_solver *solver;
    const sim_solver_body *solver_body;
    const sim_tet *tets;
    float *vector;
    double shift;
} newton;

static const fem_cholesky *plan_matrix(sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    fem_cholesky pattern = sim_tet_matrix_pattern(flex->model, NULL, &flex->pool);
    fem_cholesky *matrix = FEM_TAKE(&flex->pool, fem_cholesky, 1);
    *matrix = fem_cholesky_new(&pattern, &flex->pool);
    return matrix;
}

static void *start(sim_island_solver *solver, sim_solver_body *solver_body, fem_pool *pool)
{
    sim_flex *flex = solver_body->flex;
    if (!flex->work.plan)
        flex->work.plan = plan_matrix(solver_body->piece);
    newton *work = FEM_TAKE(pool, newton, 1);
    *work = (newton){solver, solver_body, sim_tets_list(solver_body->piece, pool),
                     .vector = FEM_TAKE(pool, float, 3 * flex->model->node_count)};
    return work;
}

static void add_diagonal(const fem_cholesky *matrix, size_t node, fem_mat3 stiffness)
{
    fem_cholesky_add(matrix, node, node, (const double *)&stiffness, 3, 0, 3);
}

static void assemble(newton *work, const fem_cholesky *matrix)
{
    const sim_piece *piece = work->solver_body->piece;
    sim_flex *flex = piece->flex;
    fem_cholesky_clear(matrix);
    FEM_DISPATCH(sim_hessian_add)(matrix, work->tets, flex, (float)work->shift);
    double inertia = flex->work.inertia;
    if (piece->motion_type == SIM_DYNAMIC)
        inertia = fem_max(inertia, MIN_INERTIA * piece->frequency * piece->frequency);
    for (size_t n = 0; n < flex->model->node_count; n++)
        add_diagonal(matrix, n, fem_mat_diagonal(inertia * flex->model->masses[n]));
    for (size_t i = 0; i < work->solver_body->hessian.count; i++)
        add_diagonal(matrix, work->solver_body->hessian.items[i].node,
                     work->solver_body->hessian.items[i].fine);
    for (size_t p = 0; p < flex->pin_count; p++) {
        const sim_pin *pin = &flex->pins[p];
        fem_mat3 block = fem_mat_from_float4(&flex->model->diagonal[pin->node]);
        double stiffness =
            PIN_STIFFNESS * (fem_mat_trace(block) + inertia * flex->model->masses[pin->node]);
        for (int i = 0; i < 3; i++) {
            fem_vec3 axis = piece->state.rotation.row[i];
            if (pin->axes >> i & 1)
                add_diagonal(matrix, pin->node,
                             fem_mat_scale(fem_mat_outer(axis, axis), stiffness));
        }
    }
}

static void solve(newton *work, fem_float4 *move)
{
    sim_flex *flex = work->solver_body->flex;
    const fem_cholesky *matrix = flex->work.plan;
    assemble(work, matrix);
    sim_solver_charge(work->solver, SIM_TIME_SEARCH);
    FEM_DISPATCH(fem_cholesky_factor)(matrix, work->solver->threads);
    sim_solver_charge(work->solver, SIM_TIME_FACTORING);
    for (size_t i = 0; i < 3 * flex->model->node_count; i++)
        work->vector[i] = -flex->work.gradient[i / 3][i % 3];
    FEM_DISPATCH(fem_cholesky_solve)(matrix, work->vector, work->solver->threads);
    for (size_t i = 0; i < 3 * flex->model->node_count; i++)
        move[i / 3][i % 3] = work->vector[i];
    sim_stats *stats = work->solver->stats;
    stats->factorings++;
    stats->operations += (double)flex->model->tet_count * SIM_COST_HESSIAN + 2 * matrix->work +
                         4 * (double)matrix->factor_count;
}

static void propose(void *context, fem_float4 *move, double taken)
{
    newton *work = context;
    const sim_piece *piece = work->solver_body->piece;
    for (bool poor = taken > 0 && taken < POOR_MOVE;; poor = true) {
        work->shift = poor ? fem_clamp(SHIFT_FACTOR * work->shift, FIRST_SHIFT, MAX_SHIFT)
                           : work->shift / SHIFT_FACTOR;
        solve(work, move);
        if (sim_nodal_max_norm(piece->flex, move) < MAX_MOVE * piece->bounding_radius ||
            work->shift == MAX_SHIFT)
            return;
    }
}

sim_outcome sim_solve_newton(sim_island_solver *solver)
{
    return sim_nonlinear_cg(solver, &(sim_direction_method){start, propose, PATIENCE,
                                                            .conjugates = true, .is_newton = true});
}
