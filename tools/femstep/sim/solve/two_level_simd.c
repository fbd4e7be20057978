/* The kernels of the two-level preconditioner. */
#include "mechanics/polar.h"
#include "solve/two_level.h"

#include <string.h>

FEM_INLINE sim_two_level *levels_of(const sim_flex *flex)
{
    return flex->work.preconditioner->data;
}

/* The mean of the samples' displacement gradients, weighted by their stiffness. */
static fem_float4_mat3 mean_gradient(const sim_cluster *cluster, const sim_flex_model *model,
                                     const fem_float4 *displacements)
{
    fem_float4_mat3 sum = {0};
    float total = 1e-30F;
    for (int s = 0; s < SIM_CLUSTER_SAMPLES; s++) {
        size_t tet = cluster->samples[s], lane = tet % FEM_LANES;
        const sim_batch *batch = &model->batches[tet / FEM_LANES];
        const uint32_t *corners = model->corners[tet];
        float weight = batch->moduli.mu[lane];
        total += weight;
        FEM_UNROLL
        for (int k = 0; k < 3; k++) {
            fem_float4 edge = weight * (displacements[corners[k + 1]] - displacements[corners[0]]);
            FEM_UNROLL
            for (int j = 0; j < 3; j++)
                sum.column[j] =
                    fem_float4_add_scaled(sum.column[j], batch->gradients.at[k][j][lane], edge);
        }
    }
    for (int j = 0; j < 3; j++)
        sum.column[j] /= total;
    return sum;
}

void FEM_VARIANT(sim_two_level_warp)(sim_flex *flex)
{
    const sim_flex_model *model = flex->model;
    const sim_coarse_space *coarse = &model->coarse;
    for (size_t first = 0; first < coarse->cluster_count; first += FEM_LANES) {
        size_t count = FEM_MIN(coarse->cluster_count - first, FEM_LANES);
        fem_lanes_mat3 gradients = {0};
        for (size_t lane = 0; lane < count && model->law->objective; lane++) {
            fem_float4_mat3 mean =
                mean_gradient(&coarse->clusters[first + lane], model, flex->state.z);
            FEM_UNROLL
            for (int e = 0; e < 9; e++)
                gradients.at[e / 3][e % 3][lane] = mean.column[e % 3][e / 3];
        }
        fem_lanes_mat3 rotations = fem_lanes_polar_rotation(&gradients);
        for (int i = 0; i < 3; i++)
            rotations.at[i][i] += 1;
        for (size_t lane = 0; lane < count; lane++)
            for (int j = 0; j < 3; j++)
                levels_of(flex)->rotations[first + lane].column[j] =
                    (fem_float4){rotations.at[0][j][lane], rotations.at[1][j][lane],
                                 rotations.at[2][j][lane], 0};
    }
}

static void restrict_run(const sim_flex *flex, sim_node_run *run)
{
    static const fem_lanes low[3] = {
        {1, 0, 1, 0, 1, 0, 1, 0}, {1, 1, 0, 0, 1, 1, 0, 0}, {1, 1, 1, 1, 0, 0, 0, 0}};
    fem_lanes sums[3] = {{0}};
    for (size_t n = run->first; n < run->end; n++) {
        const float *across = (const float *)&flex->model->coarse.across[n],
                    *gradient = (const float *)&flex->work.gradient[n];
        fem_lanes factors[3];
        FEM_UNROLL
        for (int i = 0; i < 3; i++)
            factors[i] = fem_mad(1 - 2 * low[i], fem_lanes_all(across[i]), low[i]);
        fem_lanes weights = factors[0] * factors[1] * factors[2];
        FEM_UNROLL
        for (int i = 0; i < 3; i++)
            sums[i] = fem_mad(weights, fem_lanes_all(gradient[i]), sums[i]);
    }
    const fem_float4 *axes = levels_of(flex)->rotations[run->cluster].column;
    for (int i = 0; i < 3; i++)
        run->restricted[i] = axes[i][0] * sums[0] + axes[i][1] * sums[1] + axes[i][2] * sums[2];
}

void FEM_VARIANT(sim_two_level_restrict)(sim_flex *flex, const sim_block *block)
{
    for (size_t r = block->first_run; r < block->end_run; r++)
        restrict_run(flex, &levels_of(flex)->runs[r]);
}

void FEM_VARIANT(sim_two_level_solve)(sim_flex *flex, const fem_threads *threads)
{
    (void)threads;
    float *vector = levels_of(flex)->vector;
    const sim_coarse_space *coarse = &flex->model->coarse;
    memset(vector, 0, coarse->skyline.vector_length * sizeof *vector);
    for (size_t r = 0; r < levels_of(flex)->run_count; r++) {
        const sim_node_run *run = &levels_of(flex)->runs[r];
        const uint32_t *corners = coarse->clusters[run->cluster].corners;
        for (size_t c = 0; c < 8; c++) {
            FEM_UNROLL
            for (size_t i = 0; i < 3; i++)
                vector[3 * (size_t)corners[c] + i] += run->restricted[i][c];
        }
    }
    FEM_VARIANT(sim_skyline_solve)(&levels_of(flex)->skyline, vector);
}

/* Below, two nodes of a run go side by side. The last of an odd run is paired with itself. */
typedef struct {
    fem_lanes column[3];
} pair_mat3;

FEM_INLINE fem_lanes pair_axis(fem_lanes a, int axis)
{
    return axis == 0   ? __builtin_shufflevector(a, a, 0, 0, 0, 0, 4, 4, 4, 4)
           : axis == 1 ? __builtin_shufflevector(a, a, 1, 1, 1, 1, 5, 5, 5, 5)
                       : __builtin_shufflevector(a, a, 2, 2, 2, 2, 6, 6, 6, 6);
}

FEM_INLINE pair_mat3 pair_of(const fem_float4_mat3 *a, const fem_float4_mat3 *b)
{
    return (pair_mat3){{fem_lanes_join(a->column[0], b->column[0]),
                        fem_lanes_join(a->column[1], b->column[1]),
                        fem_lanes_join(a->column[2], b->column[2])}};
}

FEM_INLINE fem_lanes pair_apply(const pair_mat3 *m, fem_lanes a)
{
    return fem_mad(m->column[2], pair_axis(a, 2),
                   fem_mad(m->column[1], pair_axis(a, 1), m->column[0] * pair_axis(a, 0)));
}

static void smooth_run(sim_flex *flex, const sim_node_run *run)
{
    fem_float4_mat3 turn = levels_of(flex)->rotations[run->cluster], unturn;
    for (int i = 0; i < 3; i++)
        unturn.column[i] = (fem_float4){turn.column[0][i], turn.column[1][i], turn.column[2][i], 0};
    pair_mat3 forward = pair_of(&turn, &turn), back = pair_of(&unturn, &unturn);
    const fem_float4 *gradient = flex->work.gradient;
    const fem_float4_mat3 *smoother = levels_of(flex)->smoother;
    fem_float4 *scaled = flex->work.scaled;
    for (size_t n = run->first, end = run->end; n < end; n += 2) {
        size_t m = FEM_MIN(n + 1, end - 1);
        pair_mat3 own = pair_of(&smoother[n], &smoother[m]);
        fem_lanes fine = pair_apply(&back, fem_lanes_join(gradient[n], gradient[m]));
        fine = pair_apply(&forward, pair_apply(&own, fine));
        scaled[n] = fem_lanes_low(fine);
        scaled[m] = fem_lanes_high(fine);
    }
}

void FEM_VARIANT(sim_two_level_smooth)(sim_flex *flex, const sim_block *block)
{
    for (size_t r = block->first_run; r < block->end_run; r++)
        smooth_run(flex, &levels_of(flex)->runs[r]);
}

static void prolong_run(sim_flex *flex, const sim_node_run *run)
{
    const uint32_t *corners = flex->model->coarse.clusters[run->cluster].corners;

    /* The corner values, turned into the coefficients of 1, x, y, x y, z, ... */
    fem_lanes terms[8];
    FEM_UNROLL
    for (size_t c = 0; c < 8; c++) {
        const float *value = levels_of(flex)->vector + 3 * (size_t)corners[c];
        fem_float4 turned = fem_float4_apply(&levels_of(flex)->rotations[run->cluster],
                                             (fem_float4){value[0], value[1], value[2], 0});
        terms[c] = fem_lanes_join(turned, turned);
    }
    FEM_UNROLL
    for (int bit = 1; bit < 8; bit *= 2) {
        FEM_UNROLL
        for (int c = 0; c < 8; c++)
            if (c & bit)
                terms[c] -= terms[c ^ bit];
    }

    const fem_float4 *places = flex->model->coarse.across;
    fem_float4 *scaled = flex->work.scaled;
    for (size_t n = run->first, end = run->end; n < end; n += 2) {
        size_t m = FEM_MIN(n + 1, end - 1);
        fem_lanes across = fem_lanes_join(places[n], places[m]), along[4];
        FEM_UNROLL
        for (size_t i = 0; i < 4; i++)
            along[i] = fem_mad(pair_axis(across, 0), terms[2 * i + 1], terms[2 * i]);
        fem_lanes y = pair_axis(across, 1);
        fem_lanes sum = fem_lanes_join(scaled[n], scaled[m]) +
                        fem_mad(pair_axis(across, 2), fem_mad(y, along[3], along[2]),
                                fem_mad(y, along[1], along[0]));
        scaled[n] = fem_lanes_low(sum);
        scaled[m] = fem_lanes_high(sum);
    }
}

void FEM_VARIANT(sim_two_level_prolong)(sim_flex *flex, const sim_block *block)
{
    for (size_t r = block->first_run; r < block->end_run; r++)
        prolong_run(flex, &levels_of(flex)->runs[r]);
}
