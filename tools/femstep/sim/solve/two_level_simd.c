/* The kernels of the two-level preconditioner. */
#include "solve/two_level.h"
#include "solve/warp.h"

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

void FEM_VARIANT(sim_two_level_rotations)(sim_flex *flex)
{
    const sim_flex_model *model = flex->model;
    fem_float4_mat3 *rotations = levels_of(flex)->rotations;
    for (size_t c = 0; c < model->coarse.cluster_count; c++)
        rotations[c] = model->law->objective
                           ? mean_gradient(&model->coarse.clusters[c], model, flex->state.z)
                           : (fem_float4_mat3){0};
    sim_polar_rotations(rotations, model->coarse.cluster_count);
}

void FEM_VARIANT(sim_two_level_rotate_stiffness)(sim_flex *flex)
{
    const sim_coarse_space *coarse = &flex->model->coarse;
    sim_two_level *levels = levels_of(flex);
    fem_cholesky_clear(&levels->matrix);
    for (size_t i = 0; i < coarse->block_count;) {
        uint32_t cluster = coarse->blocks[i].cluster;
        fem_double4 turn[3];
        for (int j = 0; j < 3; j++)
            turn[j] = __builtin_convertvector(levels->rotations[cluster].column[j], fem_double4);
        for (; i < coarse->block_count && coarse->blocks[i].cluster == cluster; i++) {
            const fem_vec3 *rows = coarse->blocks[i].stiffness.row;
            double *sum = levels->matrix.blocks + 9 * (size_t)coarse->blocks[i].index;
            fem_double4 turned[3];
            FEM_UNROLL
            for (int j = 0; j < 3; j++)
                turned[j] = rows[j].x * turn[0] + rows[j].y * turn[1] + rows[j].z * turn[2];
            FEM_UNROLL
            for (int j = 0; j < 3; j++) {
                fem_double4 row =
                    turn[0][j] * turned[0] + turn[1][j] * turned[1] + turn[2][j] * turned[2];
                FEM_UNROLL
                for (int k = 0; k < 3; k++)
                    sum[3 * j + k] += row[k];
            }
        }
    }
}

/* A cluster's rotation since the factor was made. */
FEM_INLINE fem_float4_mat3 turn_since(const sim_two_level *levels, size_t cluster)
{
    return sim_rotation_since(&levels->rotations[cluster], &levels->factored_rotations[cluster]);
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
    fem_float4_mat3 turn = turn_since(levels_of(flex), run->cluster);
    FEM_UNROLL
    for (int j = 0; j < 3; j++)
        run->restricted[j] =
            turn.column[j][0] * sums[0] + turn.column[j][1] * sums[1] + turn.column[j][2] * sums[2];
}

void FEM_VARIANT(sim_two_level_restrict)(sim_flex *flex, const sim_block *block)
{
    for (size_t r = block->first_run; r < block->end_run && levels_of(flex)->has_coarse; r++)
        restrict_run(flex, &levels_of(flex)->runs[r]);
}

void FEM_VARIANT(sim_two_level_solve)(sim_flex *flex, const fem_threads *threads)
{
    sim_two_level *levels = levels_of(flex);
    const sim_coarse_space *coarse = &flex->model->coarse;
    if (!levels->has_coarse)
        return;
    fem_float4 *sums = memset(levels->sums, 0, (coarse->size + 1) * sizeof *sums);
    for (const sim_node_run *run = levels->runs; run < levels->runs + levels->run_count; run++) {
        const uint32_t *corners = coarse->clusters[run->cluster].corners;
        fem_lanes pairs[4] = {run->restricted[0], run->restricted[1], run->restricted[2]};
        fem_lanes_transpose(pairs);
        FEM_UNROLL
        for (size_t c = 0; c < 4; c++) {
            sums[corners[c]] += fem_lanes_low(pairs[c]);
            sums[corners[c + 4]] += fem_lanes_high(pairs[c]);
        }
    }
    for (size_t a = 0; a < coarse->size; a++)
        memcpy(levels->vector[a], &sums[a], sizeof *levels->vector);
    FEM_VARIANT(fem_cholesky_solve)(&levels->matrix, levels->vector[0], threads);
    for (size_t a = 0; a < coarse->size; a++)
        sums[a] = (fem_float4){levels->vector[a][0], levels->vector[a][1], levels->vector[a][2], 0};
    sums[coarse->size] = fem_float4_all(0);
    levels->age.taken++;
    if (!isfinite(levels->vector[0][0])) /* a step that has blown up must not spoil the next */
        flex->work.factored_inertia = 0;
}

/* Below, two nodes of a run go side by side. The last of an odd run is paired with itself. */
typedef struct {
    fem_lanes column[3];
} pair_mat3;

FEM_INLINE fem_lanes pair_axis(fem_lanes a, int axis)
{
    return axis == 0   ? FEM_SHUFFLE_HALVES(a, a, 0, 0, 0, 0)
           : axis == 1 ? FEM_SHUFFLE_HALVES(a, a, 1, 1, 1, 1)
                       : FEM_SHUFFLE_HALVES(a, a, 2, 2, 2, 2);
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
    const fem_float4_mat3 *smoother = levels_of(flex)->smoother.blocks;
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

    fem_float4_mat3 turn = turn_since(levels_of(flex), run->cluster);

    /* The corner values, turned into the coefficients of 1, x, y, x y, z, ... */
    fem_lanes terms[8];
    FEM_UNROLL
    for (size_t c = 0; c < 8; c++) {
        fem_float4 value = fem_float4_apply(&turn, levels_of(flex)->sums[corners[c]]);
        terms[c] = fem_lanes_join(value, value);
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
    for (size_t r = block->first_run; r < block->end_run && levels_of(flex)->has_coarse; r++)
        prolong_run(flex, &levels_of(flex)->runs[r]);
}
