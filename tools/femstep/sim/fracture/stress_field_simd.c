/* The Biot stress is force per rest area, as a strength is, and is invariant under rotation. */
#include "elements/quadratic.h"
#include "fracture/stress_field.h"
#include "mechanics/polar.h"

void FEM_VARIANT(sim_patch_biot)(fem_lanes *points, const sim_flex *flex,
                                 const sim_fracture_graph *graph, float scale, size_t index)
{
    const sim_flex_model *model = flex->model;
    const sim_patch *patch = &model->patches[index];
    size_t per_tet = sim_points_per_tet(model);
    fem_lanes_mat3 gradients[SIM_PATCH_TETS / FEM_LANES], stresses[SIM_PATCH_TETS / FEM_LANES];
    _Static_assert(FEM_TET_POINTS * SIM_PATCH_QUADRATICS <= SIM_PATCH_TETS, "a patch must fit");
    FEM_VARIANT(sim_patch_stresses)(flex, index, flex->state.z, gradients, stresses);
    for (size_t b = 0; b < per_tet * patch->batch_count; b++) {
        const fem_lanes_mat3 *piola = &stresses[b];
        fem_lanes_mat3 turned = {0}; /* (R - I)^T P */
        if (flex->work.law->objective) {
            fem_lanes_mat3 turn = fem_lanes_polar_rotation(&gradients[b]);
            turned = fem_lanes_mat_mul(&turn, true, piola, false);
        }
        fem_lanes entries[6];
        for (int e = 0; e < 6; e++) {
            int i = e % 3, j = (i + e / 3) % 3;
            entries[e] =
                0.5F * (piola->at[i][j] + piola->at[j][i] + turned.at[i][j] + turned.at[j][i]);
        }
        size_t batch = patch->first_batch + b / per_tet, first = batch * FEM_LANES, q = b % per_tet;
        fem_lanes plastic = sim_plastic_strains(flex, batch);
        for (size_t t = first; t < FEM_MIN(first + FEM_LANES, model->tet_count); t++) {
            float volume = model->edges ? model->quadratics[batch].volumes[q][t - first]
                                        : graph->tet_volumes[model->elements[t]];
            fem_lanes *point = &points[per_tet * t + q];
            for (int e = 0; e < 6; e++)
                (*point)[e] = entries[e][t - first] / volume * scale;
            (*point)[SIM_STRESS_WEIGHT] = 1;
            (*point)[SIM_STRESS_PLASTIC] = plastic[t - first];
        }
    }
}
