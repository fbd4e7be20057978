#include "solve/two_level.h"

#include <string.h>

static const sim_smoother_weights SMOOTHER = {2.1F, 1.3F};

/* Added to the coarse diagonal, in proportion: coarse functions need not be independent. */
static const double COARSE_SHIFT = 1e-10;

/* The factor is kept while, at every coarse node, the change in its contact blocks is below
 * CONTACT_CHANGE of their size plus DIAGONAL_SHARE of the diagonal, which stands for the softest
 * motions there. */
static const double CONTACT_CHANGE = 0.6, DIAGONAL_SHARE = 0.6;
/* And while the inertia term, with this share of the lowest frequency squared, is within this
 * factor. */
static const double SLOWEST_SHARE = 0.1, INERTIA_CHANGE = 1.5;

/* A shape whose cells have all turned by less than this is taken as that at rest [rad]. */
static const float UNBENT = 0.02F;

/* The costs of turning a block, and of an iteration's other work on a tet. */
static const double TURNING = 100, EVALUATING = 200;
/* Most extra iterations are owed to strain and contact, which no new factor would save. */
static const double PRICE_FACTOR = 6;

static sim_two_level *levels_of(const sim_flex *flex)
{
    return flex->work.preconditioner->data;
}

static double price_of(const sim_flex *flex)
{
    const sim_flex_model *model = flex->model;
    return PRICE_FACTOR * sim_factor_price(&model->coarse.matrix,
                                           TURNING * (double)model->coarse.block_count,
                                           EVALUATING * (double)model->tet_count);
}

/* Whether any cluster has turned from `then`, or from rest if that is NULL. */
static bool has_turned(const sim_flex *flex, const fem_float4_mat3 *then)
{
    const sim_coarse_space *coarse = &flex->model->coarse;
    const fem_float4_mat3 *now = levels_of(flex)->rotations,
                          identity = fem_float4_mat_from(fem_mat_identity());
    for (size_t a = 0; a < coarse->cluster_count && coarse->block_count > 0; a++) {
        fem_float4 squares = {0};
        for (int j = 0; j < 3; j++) {
            fem_float4 change = now[a].column[j] - (then ? then[a] : identity).column[j];
            squares += change * change;
        }
        if (fem_float4_sum(squares) > 2 * UNBENT * UNBENT)
            return true;
    }
    return false;
}

static bool overdue(const sim_flex *flex)
{
    return levels_of(flex)->has_coarse &&
           sim_factor_is_overdue(&levels_of(flex)->age, price_of(flex));
}

static void warp(sim_flex *flex)
{
    sim_two_level *levels = levels_of(flex);
    FEM_DISPATCH(sim_two_level_rotations)(flex);
    sim_factor_end_step(&levels->age, price_of(flex));
}

/* Sums the blocks of pins and contacts at each coarse node, in its rest axes. */
static fem_mat3 *sum_blocks(const sim_flex *flex, const sim_hessian_blocks *hessian)
{
    const sim_coarse_space *coarse = &flex->model->coarse;
    fem_mat3 *sums = FEM_NEW(fem_mat3, coarse->size + 1);
    for (const sim_hessian_block *block = hessian->items; block < hessian->items + hessian->count;
         block++) {
        uint32_t cluster = coarse->node_clusters[block->node];
        const uint32_t *corners = coarse->clusters[cluster].corners;
        fem_mat3 turn = fem_mat_from_float4(&levels_of(flex)->rotations[cluster]),
                 at_rest = fem_mat_rotate(fem_mat_transpose(turn), block->coarse);
        double weights[8];
        sim_coarse_weights(weights, coarse->across[block->node]);
        for (int c = 0; c < 8; c++)
            if (weights[c] > 0)
                sums[corners[c]] =
                    fem_mat_add_scaled(sums[corners[c]], weights[c] * weights[c], at_rest);
    }
    return sums;
}

static bool is_stale(const sim_flex *flex, double inertia, const fem_mat3 *sums)
{
    const sim_coarse_space *coarse = &flex->model->coarse;
    double factored = flex->work.factored_inertia,
           floor = (flex->pin_count == 0) * SLOWEST_SHARE * flex->work.slowest * flex->work.slowest;
    if (!sim_inertia_is_near(inertia, factored, floor, INERTIA_CHANGE))
        return true;
    for (size_t a = 0; a < coarse->size; a++) {
        fem_mat3 before = levels_of(flex)->factored_blocks[a],
                 change = fem_mat_add_scaled(sums[a], -1, before);
        double square = fem_mat_dot(change, change);
        if (square == 0)
            continue;
        size_t own = coarse->matrix.starts[coarse->matrix.ranks[a]];
        double diagonal = inertia * coarse->masses[own] +
                          fem_mat_trace(((const fem_mat3 *)coarse->matrix.blocks)[own]) / 3;
        double size = sqrt(fem_max(fem_mat_dot(sums[a], sums[a]), fem_mat_dot(before, before)));
        if (sqrt(square) > CONTACT_CHANGE * size + DIAGONAL_SHARE * diagonal)
            return true;
    }
    return false;
}

static void add_block(const sim_coarse_space *coarse, const fem_cholesky *matrix,
                      const sim_hessian_block *block)
{
    const uint32_t *corners = coarse->clusters[coarse->node_clusters[block->node]].corners;
    double weights[8];
    sim_coarse_weights(weights, coarse->across[block->node]);
    for (int a = 0; a < 8; a++)
        for (int b = 0; b <= a && weights[a] > 0; b++)
            if (weights[b] > 0) {
                fem_mat3 *sum = (fem_mat3 *)fem_cholesky_block(matrix, corners[a], corners[b]);
                *sum = fem_mat_add_scaled(*sum, weights[a] * weights[b], block->coarse);
            }
}

static void factor(sim_flex *flex, double inertia, const sim_hessian_blocks *hessian,
                   const fem_threads *threads)
{
    const sim_coarse_space *coarse = &flex->model->coarse;
    sim_two_level *levels = levels_of(flex);
    fem_cholesky *matrix = &levels->matrix;
    size_t count = matrix->starts[coarse->size];
    fem_pool pool = {0};
    matrix->blocks = fem_pool_reserve(&pool, 9 * count, sizeof(double));
    matrix->scratch = fem_pool_reserve(&pool, matrix->scratch_count, sizeof(double));
    bool bent = has_turned(flex, NULL);
    if (bent)
        FEM_DISPATCH(sim_two_level_rotate_stiffness)(flex);
    else
        memcpy(matrix->blocks, coarse->matrix.blocks, 9 * count * sizeof(double));
    for (size_t c = 0; c < coarse->cluster_count; c++)
        levels->factored_rotations[c] =
            bent ? levels->rotations[c] : fem_float4_mat_from(fem_mat_identity());
    for (size_t i = 0; i < hessian->count; i++)
        add_block(coarse, matrix, &hessian->items[i]);
    for (size_t b = 0; b < count; b++)
        for (size_t i = 0; i < 9; i += 4)
            matrix->blocks[9 * b + i] += inertia * coarse->masses[b];
    for (size_t rank = 0; rank < coarse->size; rank++)
        for (size_t i = 0; i < 9; i += 4)
            matrix->blocks[9 * (size_t)matrix->starts[rank] + i] *= 1 + COARSE_SHIFT;
    FEM_DISPATCH(fem_cholesky_factor)(matrix, threads);
    fem_pool_free(&pool);
    flex->work.factored_inertia = inertia;
}

static bool update(sim_flex *flex, double inertia, const sim_hessian_blocks *hessian,
                   const fem_threads *threads)
{
    sim_two_level *levels = levels_of(flex);
    const sim_coarse_space *coarse = &flex->model->coarse;
    sim_smoother_update(&levels->smoother, flex, inertia, SMOOTHER, hessian, levels->rotations,
                        coarse->node_clusters, threads);
    levels->has_coarse = !sim_smoother_suffices(flex, inertia);
    if (!levels->has_coarse)
        return false;
    fem_mat3 *sums = sum_blocks(flex, hessian);
    bool stale = is_stale(flex, inertia, sums) ||
                 (overdue(flex) && has_turned(flex, levels->factored_rotations));
    if (stale || overdue(flex))
        levels->age = (sim_factor_age){0};
    if (stale) {
        factor(flex, inertia, hessian, threads);
        memcpy(levels->factored_blocks, sums, coarse->size * sizeof *sums);
    }
    fem_free(sums);
    return stale;
}

static void find_runs(sim_two_level *levels, sim_flex *flex)
{
    const sim_flex_model *model = flex->model;
    const uint32_t *clusters = model->coarse.node_clusters;
    levels->runs =
        FEM_TAKE(&flex->pool, sim_node_run, model->block_count + model->coarse.cluster_count);
    for (uint32_t n = 0; n < model->node_count; n++) {
        sim_block *block = &flex->work.blocks[n / SIM_BLOCK_NODES];
        if (n == block->first)
            block->first_run = (uint32_t)levels->run_count;
        if (n == block->first || clusters[n] != clusters[n - 1])
            levels->runs[levels->run_count++] = (sim_node_run){.cluster = clusters[n], .first = n};
        levels->runs[levels->run_count - 1].end = n + 1;
        block->end_run = (uint32_t)levels->run_count;
    }
}

sim_preconditioner sim_two_level_new(sim_flex *flex)
{
    const sim_coarse_space *coarse = &flex->model->coarse;
    fem_pool *pool = &flex->pool;
    sim_two_level *levels = FEM_TAKE(pool, sim_two_level, 1);
    fem_cholesky *matrix = &levels->matrix;
    *matrix = coarse->matrix; /* the numbers from which its factor is made are not kept */
    matrix->factor = FEM_TAKE(pool, float, matrix->factor_count);
    matrix->vectors = FEM_TAKE(pool, float, matrix->vector_count);
    levels->smoother = sim_smoother_new(flex);
    levels->rotations = FEM_TAKE(pool, fem_float4_mat3, coarse->cluster_count);
    levels->factored_rotations = FEM_TAKE(pool, fem_float4_mat3, coarse->cluster_count);
    levels->factored_blocks = FEM_TAKE(pool, fem_mat3, coarse->size);
    levels->sums = FEM_TAKE(pool, fem_float4, coarse->size + 1);
    levels->vector = fem_pool_alloc(pool, coarse->size, sizeof *levels->vector);
    find_runs(levels, flex);
    return (sim_preconditioner){
        warp,
        update,
        overdue,
        FEM_DISPATCH(sim_two_level_solve),
        FEM_DISPATCH(sim_two_level_restrict),
        FEM_DISPATCH(sim_two_level_smooth),
        FEM_DISPATCH(sim_two_level_prolong),
        .caches = {{&levels->age, sizeof levels->age},
                   {levels->factored_rotations, coarse->cluster_count * sizeof(fem_float4_mat3)},
                   {levels->factored_blocks, coarse->size * sizeof(fem_mat3)},
                   {matrix->factor, matrix->factor_count * sizeof(float)}},
        .data = levels};
}
