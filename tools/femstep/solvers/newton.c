#include "solvers/newton.h"

#include "solvers/descent.h"
#include "solvers/nodal.h"
#include "solvers/operations.h"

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
    fem_island *island;
    const fem_mover *mover;
    const fem_tet *tets;
    float *vector;
    double shift;
} newton;

static const fem_cholesky *plan_matrix(fem_piece *piece)
{
    const fem_solid *solid = piece->solid;
    fem_vec3 *places = FEM_NEW(fem_vec3, solid->node_count);
    for (size_t n = 0; n < solid->node_count; n++)
        places[n] = fem_from_float4(solid->rest[n]);
    fem_groups graph = fem_graph_of_groups((const uint32_t *)solid->elements.corners, 4,
                                           solid->elements.tet_count, solid->node_count);
    fem_cholesky *matrix = FEM_TAKE(&piece->pool, fem_cholesky, 1);
    fem_cholesky_analyse(matrix, &graph, places, solid->node_count, 3, &piece->pool);
    fem_groups_free(&graph);
    free(places);
    return matrix;
}

static void *start(fem_island *island, const fem_mover *mover, fem_pool *pool)
{
    fem_solid *solid = mover->piece->solid;
    if (!solid->plan)
        solid->plan = plan_matrix(mover->piece);
    newton *work = FEM_TAKE(pool, newton, 1);
    *work = (newton){island, mover, fem_tets_list(mover->piece, pool),
                     .vector = FEM_TAKE(pool, float, 3 * solid->node_count)};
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
    const fem_piece *piece = work->mover->piece;
    const fem_solid *solid = piece->solid;
    fem_cholesky_clear(matrix);
    FEM_DISPATCH(fem_hessian_add)(matrix, work->tets, solid, (float)work->shift);
    double inertia = solid->inertia;
    if (piece->freedom == FEM_FLOATING)
        inertia = fem_max(inertia, LEAST_INERTIA * piece->frequency * piece->frequency);
    for (size_t n = 0; n < solid->node_count; n++)
        add_diagonal(matrix, n, fem_mat_diagonal(inertia * solid->masses[n]));
    for (size_t i = 0; i < work->mover->ties.count; i++)
        add_diagonal(matrix, work->mover->ties.items[i].node, work->mover->ties.items[i].fine);
    for (size_t p = 0; p < solid->pin_count; p++) {
        const fem_pin *pin = &solid->pins[p];
        fem_mat3 block = fem_mat_from_float4(&solid->elements.diagonal[pin->node]);
        double stiffness =
            PIN_STIFFNESS * (fem_mat_trace(block) + inertia * solid->masses[pin->node]);
        for (int i = 0; i < 3; i++) {
            fem_vec3 axis = piece->motion.rotation.row[i];
            if (pin->axes >> i & 1)
                add_diagonal(matrix, pin->node,
                             fem_mat_scale(fem_mat_outer(axis, axis), stiffness));
        }
    }
}

static void solve(const newton *work, fem_float4 *move)
{
    const fem_solid *solid = work->mover->piece->solid;
    const fem_cholesky *matrix = solid->plan;
    assemble(work, matrix);
    fem_island_charge(work->island, FEM_TIME_SEARCH);
    FEM_DISPATCH(fem_cholesky_factor)(matrix, work->island->team);
    fem_island_charge(work->island, FEM_TIME_FACTORING);
    for (size_t i = 0; i < 3 * solid->node_count; i++)
        work->vector[i] = -solid->gradient[i / 3][i % 3];
    FEM_DISPATCH(fem_cholesky_solve)(matrix, work->vector, work->island->team);
    for (size_t i = 0; i < 3 * solid->node_count; i++)
        move[i / 3][i % 3] = work->vector[i];
    fem_costs *costs = work->island->costs;
    costs->factorings++;
    costs->operations += (double)solid->elements.tet_count * FEM_COST_HESSIAN + 2 * matrix->work +
                         4 * (double)matrix->factor_count;
}

static void propose(void *context, fem_float4 *move, double taken)
{
    newton *work = context;
    const fem_piece *piece = work->mover->piece;
    for (bool poor = taken > 0 && taken < POOR_MOVE;; poor = true) {
        work->shift = poor ? fem_clamp(SHIFT_FACTOR * work->shift, FIRST_SHIFT, MOST_SHIFT)
                           : work->shift / SHIFT_FACTOR;
        solve(work, move);
        if (fem_nodal_largest(piece->solid, move) < WILD_MOVE * piece->reach ||
            work->shift == MOST_SHIFT)
            return;
    }
}

fem_outcome fem_solve_newton(fem_island *island)
{
    return fem_descend(
        island, &(fem_proposer){start, propose, PATIENCE, .conjugates = true, .is_newton = true});
}
