#include "solvers/precondition.h"

#include <string.h>

/* The smoother inverts these multiples of a node's stiffness and inertia. The coarse solve adds to
 * it, and with these the sum overshoots no kind of motion by much. */
static const double SMOOTHER_STIFFNESS = 2.1, SMOOTHER_INERTIA = 1.3;

/* Added to the coarse diagonal, in proportion: coarse functions need not be independent. */
static const double COARSE_SHIFT = 1e-10;

/* The factor is kept while, at every coarse node, the change in its ties is below this share of
 * the ties themselves, plus a share of the diagonal that stands for the softest motions there. */
static const double TIE_CHANGE = 0.6, DIAGONAL_SHARE = 0.6;
/* And while the inertia term is within this factor. */
static const double INERTIA_CHANGE = 1.2;

void fem_preconditioner_init(fem_preconditioner *inverse, const fem_coarse *coarse,
                             size_t node_count, fem_pool *pool)
{
    *inverse =
        (fem_preconditioner){.smoother = FEM_TAKE(pool, fem_float4_mat3, node_count),
                             .tie_numbers = FEM_TAKE(pool, uint32_t, node_count),
                             .rotations = FEM_TAKE(pool, fem_float4_mat3, coarse->cluster_count),
                             .factored_ties = FEM_TAKE(pool, fem_mat3, coarse->size + 1),
                             .vector = FEM_TAKE(pool, float, coarse->skyline.vector_length)};
}

static fem_float4_mat3 smooth_node(const fem_elements *elements, const float *masses, size_t node,
                                   double inertia, fem_mat3 tie)
{
    fem_mat3 block =
        fem_mat_add_scaled(tie, SMOOTHER_STIFFNESS, fem_mat_from_float4(&elements->diagonal[node]));
    for (int i = 0; i < 3; i++) /* the last term keeps a sliver's block definite despite rounding */
        block.row[i].at[i] +=
            SMOOTHER_INERTIA * inertia * masses[node] + 1e-6 * fem_mat_trace(block);
    return fem_float4_mat_from(fem_mat_inverse(block));
}

static fem_mat3 to_rest_axes(const fem_preconditioner *inverse, const fem_coarse *coarse,
                             uint32_t node, fem_mat3 stiffness)
{
    fem_mat3 rotation = fem_mat_from_float4(&inverse->rotations[coarse->node_clusters[node]]);
    return fem_mat_rotate(fem_mat_transpose(rotation), stiffness);
}

static void update_smoother(fem_preconditioner *inverse, const fem_coarse *coarse,
                            const fem_elements *elements, const float *masses, size_t node_count,
                            double inertia, const fem_ties *ties)
{
    bool all = inverse->smoother_inertia != inertia;
    for (size_t i = 0; i < (all ? node_count : inverse->tied.count); i++) {
        size_t node = all ? i : inverse->tied.items[i];
        inverse->smoother[node] = smooth_node(elements, masses, node, inertia, fem_mat_diagonal(0));
    }
    inverse->smoother_inertia = inertia;
    inverse->tied.count = 0;
    for (size_t i = 0; i < ties->count; i++) {
        uint32_t node = ties->items[i].node;
        inverse->smoother[node] =
            smooth_node(elements, masses, node, inertia,
                        to_rest_axes(inverse, coarse, node, ties->items[i].fine));
        FEM_PUSH(inverse->tied, node);
    }
}

static bool factor_is_stale(const fem_preconditioner *inverse, const fem_coarse *coarse,
                            double inertia, const fem_mat3 *sums)
{
    if (inertia > INERTIA_CHANGE * inverse->factored_inertia ||
        inverse->factored_inertia > INERTIA_CHANGE * inertia)
        return true;
    for (size_t a = 0; a < coarse->size; a++) {
        fem_mat3 before = inverse->factored_ties[a],
                 change = fem_mat_add_scaled(sums[a], -1, before);
        double square = fem_mat_dot(change, change);
        if (square == 0)
            continue;
        double diagonal = inertia * coarse->masses[fem_coarse_mass_at(coarse, a, a)];
        for (size_t i = 0; i < 3; i++)
            diagonal += coarse->stiffness[fem_skyline_at(&coarse->skyline, a, i, 3 * a + i)] / 3;
        double size = sqrt(fem_max(fem_mat_dot(sums[a], sums[a]), fem_mat_dot(before, before)));
        if (sqrt(square) > TIE_CHANGE * size + DIAGONAL_SHARE * diagonal)
            return true;
    }
    return false;
}

static void add_tie(const fem_coarse *coarse, double *values, uint32_t node, fem_mat3 stiffness)
{
    const uint32_t *corners = coarse->clusters[coarse->node_clusters[node]].corners;
    double weights[8];
    fem_coarse_weights(weights, coarse->across[node]);
    for (int a = 0; a < 8; a++)
        for (int b = 0; b <= a && weights[a] > 0; b++)
            if (weights[b] > 0) {
                fem_mat3 block = fem_mat_scale(stiffness, weights[a] * weights[b]);
                fem_skyline_add(&coarse->skyline, values, corners[a], corners[b], &block);
            }
}

static void factor(fem_coarse *coarse, double inertia, const fem_ties *ties,
                   const fem_mat3 *stiffness)
{
    fem_skyline *skyline = &coarse->skyline;
    fem_pool pool = {0};
    double *values = FEM_TAKE(&pool, double, skyline->value_count);
    memcpy(values, coarse->stiffness, skyline->value_count * sizeof *values);
    for (size_t i = 0; i < ties->count; i++)
        add_tie(coarse, values, ties->items[i].node, stiffness[i]);
    for (size_t a = 0; a < coarse->size; a++)
        for (size_t i = 0; i < 3; i++) {
            size_t first = skyline->rows[a].first;
            const double *masses = coarse->masses + fem_coarse_mass_at(coarse, a, first);
            double *entries = values + fem_skyline_at(skyline, a, i, 3 * first + i);
            for (size_t b = 0; b <= a - first; b++)
                entries[3 * b] += inertia * masses[b];
            entries[3 * (a - first)] *= 1 + COARSE_SHIFT;
        }
    FEM_DISPATCH(fem_skyline_factor)(skyline, values);
    fem_pool_free(&pool);
}

bool fem_preconditioner_update(fem_preconditioner *inverse, fem_coarse *coarse,
                               const fem_elements *elements, const float *masses, size_t node_count,
                               double inertia, const fem_ties *ties)
{
    update_smoother(inverse, coarse, elements, masses, node_count, inertia, ties);
    fem_mat3 *stiffness = FEM_NEW(fem_mat3, ties->count),
             *sums = FEM_NEW(fem_mat3, coarse->size + 1);
    for (size_t i = 0; i < ties->count; i++) {
        uint32_t node = ties->items[i].node;
        const uint32_t *corners = coarse->clusters[coarse->node_clusters[node]].corners;
        double weights[8];
        fem_coarse_weights(weights, coarse->across[node]);
        stiffness[i] = to_rest_axes(inverse, coarse, node, ties->items[i].smooth);
        for (int c = 0; c < 8; c++)
            sums[corners[c]] =
                fem_mat_add_scaled(sums[corners[c]], weights[c] * weights[c], stiffness[i]);
    }
    bool stale = factor_is_stale(inverse, coarse, inertia, sums);
    if (stale) {
        factor(coarse, inertia, ties, stiffness);
        inverse->factored_inertia = inertia;
        memcpy(inverse->factored_ties, sums, coarse->size * sizeof *sums);
    }
    free(sums);
    free(stiffness);
    return stale;
}
