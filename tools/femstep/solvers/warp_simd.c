/* The rotation of each cluster, from a few of its tets. */
#include "mechanics/polar.h"
#include "solvers/precondition.h"

/* The mean of the samples' displacement gradients, weighted by their stiffness. */
static fem_float4_mat3 mean_gradient(const fem_cluster *cluster, const fem_elements *elements,
                                     const fem_float4 *displacements)
{
    fem_float4_mat3 sum = {0};
    float total = 1e-30F;
    for (int s = 0; s < FEM_CLUSTER_SAMPLES; s++) {
        size_t tet = cluster->samples[s], lane = tet % FEM_LANES;
        const fem_batch *batch = &elements->batches[tet / FEM_LANES];
        const uint32_t *corners = elements->corners[tet];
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

void FEM_VARIANT(fem_preconditioner_warp)(fem_preconditioner *inverse, const fem_coarse *coarse,
                                          const fem_elements *elements,
                                          const fem_float4 *displacements)
{
    for (size_t first = 0; first < coarse->cluster_count; first += FEM_LANES) {
        size_t count = FEM_MIN(coarse->cluster_count - first, FEM_LANES);
        fem_lanes_mat3 gradients = {0};
        for (size_t lane = 0; lane < count && elements->law->objective; lane++) {
            fem_float4_mat3 mean =
                mean_gradient(&coarse->clusters[first + lane], elements, displacements);
            FEM_UNROLL
            for (int e = 0; e < 9; e++)
                gradients.at[e / 3][e % 3][lane] = mean.column[e % 3][e / 3];
        }
        fem_lanes_mat3 turns = fem_lanes_polar_rotation(&gradients);
        for (int i = 0; i < 3; i++)
            turns.at[i][i] += 1;
        for (size_t lane = 0; lane < count; lane++)
            for (int j = 0; j < 3; j++)
                inverse->rotations[first + lane].column[j] = (fem_float4){
                    turns.at[0][j][lane], turns.at[1][j][lane], turns.at[2][j][lane], 0};
    }
}
