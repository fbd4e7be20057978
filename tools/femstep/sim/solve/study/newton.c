#include "solve/study/newton.h"

#include "model/nodal.h"
#include "solve/flops.h"
#include "solve/study/nonlinear_cg.h"

enum { PATIENCE = 40 };

/* A move that had to be cut below this share came from a Hessian that is not definite, or holds
 * over too short a way. The next is shifted (Levenberg), until moves are good again. */
static const double POOR_MOVE = 0.3, FIRST_SHIFT = 0.01, SHIFT_FACTOR = 4, MOST_SHIFT = 1e4;

/* So did a move of this many times the size of the piece, which is not even tried. */
static const double WILD_MOVE = 4;

/* Rounding must not decide how a free body's rigid motion is resisted, so its inertia is at least
 * this share of the stiffness of its slowest vibration. */
static const double LEAST_INERTIA = 1e-3;

/* A pin is a spring of this many times its node's stiffness. */
static const double PIN_STIFFNESS = 1e7;

typedef struct {
    sim_island_solver *island;
    const sim_solver_body *mover;
    const sim_tet *tets;
    float *vector;
    double shift;
} newton;

static const fem_cholesky *plan_matrix(sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    fem_vec3 *places = FEM_NEW(fem_vec3, flex->model->node_count);
    for (size_t n = 0; n < flex->model->node_count; n++)
        places[n] = fem_from_float4(flex->model->rest[n]);
    fem_groups graph = fem_graph_of_groups((const uint32_t *)flex->model->corners, 4,
                                           flex->model->tet_count, flex->model->node_count);
    fem_cholesky *matrix = FEM_TAKE(&piece->flex->pool, fem_cholesky, 1);
    fem_cholesky_analyse(matrix, &graph, places, flex->model->node_count, 3, &piece->flex->pool);
    *matrix = fem_cholesky_new(matrix, &piece->flex->pool);
    fem_groups_free(&graph);
    fem_free(places);
    return matrix;
}

static void *start(sim_island_solver *solver, const sim_solver_body *solver_body, fem_pool *pool)
{
    sim_flex *flex = solver_body->piece->flex;
    if (!flex->work.plan)
        flex->work.plan = plan_matrix(solver_body->piece);
    newton *work = FEM_TAKE(pool, newton, 1);
    *work = (newton){solver, solver_body, sim_tets_list(solver_body->piece, pool),
                     .vector = FEM_TAKE(pool, float, 3 * flex->model->node_count)};
    return work;
}

static void add_diagonal(const fem_cholesky *matrix, size_t node, fem_mat3 stiffness)
{
    double block[9];
    for (int e = 0; e < 9; e++)
        block[e] = stiffness.row[e / 3].at[e % 3];
    fem_cholesky_add(matrix, node, node, block, 3, 0, 3);
}

static void assemble(const newton *work, const fem_cholesky *matrix)
{
    const sim_piece *piece = work->mover->piece;
    sim_flex *flex = piece->flex;
    fem_cholesky_clear(matrix);
    FEM_DISPATCH(sim_hessian_add)(matrix, work->tets, flex, (float)work->shift);
    double inertia = flex->work.inertia;
    if (piece->motion_type == SIM_DYNAMIC)
        inertia = fem_max(inertia, LEAST_INERTIA * piece->frequency * piece->frequency);
    for (size_t n = 0; n < flex->model->node_count; n++)
        add_diagonal(matrix, n, fem_mat_diagonal(inertia * flex->model->masses[n]));
    for (size_t i = 0; i < work->mover->hessian.count; i++)
        add_diagonal(matrix, work->mover->hessian.items[i].node,
                     work->mover->hessian.items[i].fine);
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

static void solve(const newton *work, fem_float4 *move)
{
    sim_flex *flex = work->mover->piece->flex;
    const fem_cholesky *matrix = flex->work.plan;
    assemble(work, matrix);
    sim_solver_charge(work->island, SIM_TIME_SEARCH);
    FEM_DISPATCH(fem_cholesky_factor)(matrix, work->island->threads);
    sim_solver_charge(work->island, SIM_TIME_FACTORING);
    for (size_t i = 0; i < 3 * flex->model->node_count; i++)
        work->vector[i] = -flex->work.gradient[i / 3][i % 3];
    FEM_DISPATCH(fem_cholesky_solve)(matrix, work->vector, work->island->threads);
    for (size_t i = 0; i < 3 * flex->model->node_count; i++)
        move[i / 3][i % 3] = work->vector[i];
    sim_stats *stats = work->island->stats;
    stats->factorings++;
    stats->operations += (double)flex->model->tet_count * SIM_COST_HESSIAN + 2 * matrix->work +
                         4 * (double)matrix->factor_count;
}

static void propose(void *context, fem_float4 *move, double taken)
{
    newton *work = context;
    const sim_piece *piece = work->mover->piece;
    for (bool poor = taken > 0 && taken < POOR_MOVE;; poor = true) {
        work->shift = poor ? fem_clamp(SHIFT_FACTOR * work->shift, FIRST_SHIFT, MOST_SHIFT)
                           : work->shift / SHIFT_FACTOR;
        solve(work, move);
        if (sim_nodal_largest(piece->flex, move) < WILD_MOVE * piece->bounding_radius ||
            work->shift == MOST_SHIFT)
            return;
    }
}

sim_outcome sim_solve_newton(sim_island_solver *solver)
{
    return sim_nonlinear_cg(solver, &(sim_direction_method){start, propose, PATIENCE,
                                                            .conjugates = true, .is_newton = true});
}
