#include "solve/study/tet_list.h"

/* Keep its callers in other files: GCC 12 overlooks what this reads, and drops their stores. */
void FEM_VARIANT(sim_selection_gather)(sim_selected_tets *restrict selected,
                                       const sim_selection *selection, const sim_tet *tets,
                                       const fem_float4 *z)
{
    fem_float4 gradients[4][FEM_LANES], edges[4][FEM_LANES], offset[3][FEM_LANES];
    for (int lane = 0; lane < FEM_LANES; lane++) {
        const sim_tet *tet = &tets[selection->tets[lane]];
        FEM_UNROLL
        for (int c = 0; c < 4; c++) {
            int corner = selection->orders[lane] >> 2 * c & 3;
            selected->nodes[c][lane] = tet->nodes[corner];
            gradients[c][lane] = tet->gradients[corner];
            edges[c][lane] = z[tet->nodes[corner]] - z[selected->nodes[0][lane]];
        }
        FEM_UNROLL
        for (int i = 0; i < 3; i++)
            offset[i][lane] = tet->offset[i];
        selected->moduli.mu[lane] = tet->mu;
        selected->moduli.lambda[lane] = tet->lambda;
    }
    fem_lanes_mat3 strain;
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        sim_lanes_vec3 row = sim_lanes_from_float4(offset[i]);
        FEM_UNROLL
        for (int j = 0; j < 3; j++)
            strain.at[i][j] = row.at[j];
    }
    selected->gradients[0] = sim_lanes_from_float4(gradients[0]);
    FEM_UNROLL
    for (int c = 1; c < 4; c++) {
        sim_lanes_vec3 edge = sim_lanes_from_float4(edges[c]);
        selected->gradients[c] = sim_lanes_from_float4(gradients[c]);
        sim_lanes_add_outer(&strain, edge.at, selected->gradients[c].at);
    }
    selected->strain = strain;
}
