#include "solve/two_level.h"

#include <string.h>

/* The smoother inverts these multiples of a node's stiffness and inertia. The coarse solve adds to
 * it, and with these the sum overshoots no kind of motion by much. */
static const double SMOOTHER_STIFFNESS = 2.1, SMOOTHER_INERTIA = 1.3;

/* Added to the coarse diagonal, in proportion: coarse functions need not be independent. */
static const double COARSE_SHIFT = 1e-10;

/* The factor is kept while, at every coarse node, the change in its contact blocks is below
 * CONTACT_CHANGE of their size plus DIAGONAL_SHARE of the diagonal, which stands for the softest
 * motions there. */
static const double CONTACT_CHANGE = 0.6, DIAGONAL_SHARE = 0.6;
/* And while the inertia term is within this factor. */
static const double INERTIA_CHANGE = 1.2;

static fem_float4_mat3 smooth_node(const sim_flex_model *model, size_t node, double inertia,
                                   fem_mat3 contact)
{
    fem_mat3 block = fem_mat_add_scaled(contact, SMOOTHER_STIFFNESS,
                                        fem_mat_from_float4(&model->diagonal[node]));
    for (int i = 0; i < 3; i++) /* the last term keeps a sliver's block definite despite rounding */
        block.row[i].at[i] +=
            SMOOTHER_INERTIA * inertia * model->masses[node] + 1e-6 * fem_mat_trace(block);
    return fem_float4_mat_from(fem_mat_inverse(block));
}

static fem_mat3 to_rest_axes(const sim_two_level *levels, const sim_coarse_space *coarse,
                             uint32_t node, fem_mat3 stiffness)
{
    fem_mat3 rotation = fem_mat_from_float4(&levels->rotations[coarse->node_clusters[node]]);
    return fem_mat_rotate(fem_mat_transpose(rotation), stiffness);
}

static void update_smoother(sim_two_level *levels, const sim_coarse_space *coarse,
                            const sim_flex_model *model, double inertia,
                            const sim_hessian_blocks *hessian)
{
    bool all = levels->smoother_inertia != inertia;
    for (size_t i = 0; i < (all ? model->node_count : levels->in_contact.count); i++) {
        size_t node = all ? i : levels->in_contact.items[i];
        levels->smoother[node] = smooth_node(model, node, inertia, fem_mat_diagonal(0));
    }
    levels->smoother_inertia = inertia;
    levels->in_contact.count = 0;
    for (size_t i = 0; i < hessian->count; i++) {
        uint32_t node = hessian->items[i].node;
        levels->smoother[node] = smooth_node(
            model, node, inertia, to_rest_axes(levels, coarse, node, hessian->items[i].fine));
        levels->in_contact.items[levels->in_contact.count++] = node;
    }
}

static bool factor_is_stale(const sim_two_level *levels, const sim_coarse_space *coarse,
                            double inertia, double factored, const fem_mat3 *sums)
{
    if (inertia > INERTIA_CHANGE * factored || factored > INERTIA_CHANGE * inertia)
        return true;
    for (size_t a = 0; a < coarse->size; a++) {
        fem_mat3 before = levels->factored_blocks[a],
                 change = fem_mat_add_scaled(sums[a], -1, before);
        double square = fem_mat_dot(change, change);
        if (square == 0)
            continue;
        double diagonal = inertia * coarse->masses[sim_coarse_mass_at(coarse, a, a)];
        for (size_t i = 0; i < 3; i++)
            diagonal += coarse->stiffness[sim_skyline_at(&coarse->skyline, a, i, 3 * a + i)] / 3;
        double size = sqrt(fem_max(fem_mat_dot(sums[a], sums[a]), fem_mat_dot(before, before)));
        if (sqrt(square) > CONTACT_CHANGE * size + DIAGONAL_SHARE * diagonal)
            return true;
    }
    return false;
}

static void add_block(const sim_coarse_space *coarse, double *values, uint32_t node,
                      fem_mat3 stiffness)
{
    const uint32_t *corners = coarse->clusters[coarse->node_clusters[node]].corners;
    double weights[8];
    sim_coarse_weights(weights, coarse->across[node]);
    for (int a = 0; a < 8; a++)
        for (int b = 0; b <= a && weights[a] > 0; b++)
            if (weights[b] > 0) {
                fem_mat3 block = fem_mat_scale(stiffness, weights[a] * weights[b]);
                sim_skyline_add(&coarse->skyline, values, corners[a], corners[b], &block);
            }
}

static void factor(sim_skyline *skyline, const sim_coarse_space *coarse, double inertia,
                   const sim_hessian_blocks *hessian, const fem_mat3 *stiffness)
{

    fem_pool pool = {0};
    double *values = FEM_TAKE(&pool, double, skyline->value_count);
    memcpy(values, coarse->stiffness, skyline->value_count * sizeof *values);
    for (size_t i = 0; i < hessian->count; i++)
        add_block(coarse, values, hessian->items[i].node, stiffness[i]);
    for (size_t a = 0; a < coarse->size; a++)
        for (size_t i = 0; i < 3; i++) {
            size_t first = skyline->rows[a].first;
            const double *masses = coarse->masses + sim_coarse_mass_at(coarse, a, first);
            double *entries = values + sim_skyline_at(skyline, a, i, 3 * first + i);
            for (size_t b = 0; b <= a - first; b++)
                entries[3 * b] += inertia * masses[b];
            entries[3 * (a - first)] *= 1 + COARSE_SHIFT;
        }
    FEM_DISPATCH(sim_skyline_factor)(skyline, values);
    fem_pool_free(&pool);
}

/* The coarse matrix is factored again only after a large change. */
static bool update(sim_flex *flex, double inertia, const sim_hessian_blocks *hessian,
                   const fem_threads *threads)
{
    (void)threads;
    sim_two_level *levels = flex->work.preconditioner->data;
    const sim_flex_model *model = flex->model;
    const sim_coarse_space *coarse = &model->coarse;
    update_smoother(levels, coarse, model, inertia, hessian);
    fem_mat3 *stiffness = FEM_NEW(fem_mat3, hessian->count),
             *sums = FEM_NEW(fem_mat3, coarse->size + 1);
    for (size_t i = 0; i < hessian->count; i++) {
        uint32_t node = hessian->items[i].node;
        const uint32_t *corners = coarse->clusters[coarse->node_clusters[node]].corners;
        double weights[8];
        sim_coarse_weights(weights, coarse->across[node]);
        stiffness[i] = to_rest_axes(levels, coarse, node, hessian->items[i].coarse);
        for (int c = 0; c < 8; c++)
            sums[corners[c]] =
                fem_mat_add_scaled(sums[corners[c]], weights[c] * weights[c], stiffness[i]);
    }
    bool stale = factor_is_stale(levels, coarse, inertia, flex->work.factored_inertia, sums);
    if (stale) {
        factor(&levels->skyline, coarse, inertia, hessian, stiffness);
        flex->work.factored_inertia = inertia;
        memcpy(levels->factored_blocks, sums, coarse->size * sizeof *sums);
    }
    fem_free(sums);
    fem_free(stiffness);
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
    sim_skyline *skyline = &levels->skyline;
    *skyline = coarse->skyline;
    skyline->factor = FEM_TAKE(pool, float, skyline->value_count);
    skyline->pivots = fem_pool_alloc(pool, coarse->size, sizeof *skyline->pivots);
    levels->rotations = FEM_TAKE(pool, fem_float4_mat3, coarse->cluster_count);
    levels->smoother = FEM_TAKE(pool, fem_float4_mat3, flex->model->node_count);
    levels->in_contact.items = FEM_TAKE(pool, uint32_t, flex->model->node_count);
    levels->factored_blocks = FEM_TAKE(pool, fem_mat3, coarse->size + 1);
    levels->vector = FEM_TAKE(pool, float, skyline->vector_length);
    find_runs(levels, flex);
    return (sim_preconditioner){
        FEM_DISPATCH(sim_two_level_warp),
        update,
        NULL,
        FEM_DISPATCH(sim_two_level_solve),
        FEM_DISPATCH(sim_two_level_restrict),
        FEM_DISPATCH(sim_two_level_smooth),
        FEM_DISPATCH(sim_two_level_prolong),
        .caches = {{levels->factored_blocks, coarse->size * sizeof(fem_mat3)},
                   {skyline->pivots, coarse->size * sizeof *skyline->pivots},
                   {skyline->factor, skyline->value_count * sizeof(float)}},
        .data = levels};
}
