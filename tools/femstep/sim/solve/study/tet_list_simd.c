#include "solve/study/tet_list.h"

/* A pivot below this share of its diagonal is rounding. */
static const float LEAST_PIVOT = 1e-6F;

/* Keep its callers in other files: GCC 12 overlooks what this reads, and drops their stores. */
void FEM_VARIANT(sim_pick_gather)(sim_picked *restrict picked, const sim_pick *pick,
                                  const sim_tet *tets, const fem_float4 *z)
{
    fem_float4 gradients[4][FEM_LANES], edges[4][FEM_LANES], offset[3][FEM_LANES];
    for (int lane = 0; lane < FEM_LANES; lane++) {
        const sim_tet *tet = &tets[pick->tets[lane]];
        FEM_UNROLL
        for (int c = 0; c < 4; c++) {
            int corner = pick->orders[lane] >> 2 * c & 3;
            picked->nodes[c][lane] = tet->nodes[corner];
            gradients[c][lane] = tet->gradients[corner];
            edges[c][lane] = z[tet->nodes[corner]] - z[picked->nodes[0][lane]];
        }
        FEM_UNROLL
        for (int i = 0; i < 3; i++)
            offset[i][lane] = tet->offset[i];
        picked->moduli.mu[lane] = tet->mu;
        picked->moduli.lambda[lane] = tet->lambda;
    }
    fem_lanes_mat3 strain;
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        sim_lanes_vec3 row = sim_lanes_from_quads(offset[i]);
        FEM_UNROLL
        for (int j = 0; j < 3; j++)
            strain.at[i][j] = row.at[j];
    }
    picked->gradients[0] = sim_lanes_from_quads(gradients[0]);
    FEM_UNROLL
    for (int c = 1; c < 4; c++) {
        sim_lanes_vec3 edge = sim_lanes_from_quads(edges[c]);
        picked->gradients[c] = sim_lanes_from_quads(gradients[c]);
        sim_lanes_add_outer(&strain, edge.at, picked->gradients[c].at);
    }
    picked->strain = strain;
}

/* By Cholesky's method, with the diagonal kept inverted. */
fem_lane_mask FEM_VARIANT(sim_lanes_solve)(fem_lanes *restrict triangle, fem_lanes *restrict vector,
                                           size_t size)
{
    fem_lane_mask failed = {0};
    for (size_t i = 0; i < size; i++) {
        fem_lanes *row = triangle + sim_triangle_at(i, 0), pivot = row[i];
        for (size_t j = 0; j < i; j++) {
            const fem_lanes *above = triangle + sim_triangle_at(j, 0);
            fem_lanes sum = row[j];
            for (size_t k = 0; k < j; k++)
                sum = fem_mad(-row[k], above[k], sum);
            row[j] = sum * above[j];
            pivot = fem_mad(-row[j], row[j], pivot);
            vector[i] = fem_mad(-row[j], vector[j], vector[i]);
        }
        failed |= ~((pivot > LEAST_PIVOT * row[i]) & (pivot > 0));
        row[i] = 1 / fem_lanes_sqrt(fem_lanes_select(failed, fem_lanes_all(1), pivot));
        vector[i] *= row[i];
    }
    for (size_t i = size; i-- > 0;) {
        const fem_lanes *row = triangle + sim_triangle_at(i, 0);
        vector[i] = fem_lanes_select(failed, fem_lanes_all(0), vector[i] * row[i]);
        for (size_t j = 0; j < i; j++)
            vector[j] = fem_mad(-row[j], vector[i], vector[j]);
    }
    return failed;
}
