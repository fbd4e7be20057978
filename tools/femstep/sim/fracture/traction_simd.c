/* The Biot stress is force per rest area, as a strength is, and is invariant under rotation. */
#include "fracture/traction.h"
#include "mechanics/polar.h"

void FEM_VARIANT(sim_patch_biot)(fem_lanes *records, const sim_piece *piece, size_t index)
{
    const sim_flex_model *model = piece->flex->model;
    const sim_patch *patch = &model->patches[index];
    fem_lanes_mat3 gradients[SIM_PATCH_TETS / FEM_LANES], stresses[SIM_PATCH_TETS / FEM_LANES];
    FEM_VARIANT(sim_patch_stresses)(piece->flex, index, piece->flex->state.z, gradients, stresses);
    for (size_t b = 0; b < patch->batch_count; b++) {
        size_t points = sim_points_per_tet(model);
        fem_lanes_mat3 *piola = &stresses[points * b];
        for (size_t e = 9; e < 9 * points; e++)
            piola->at[e % 3][e / 3 % 3] += piola[e / 9].at[e % 3][e / 3 % 3];
        fem_lanes_mat3 turned = {0};
        if (piece->flex->work.law->objective) {
            fem_lanes_mat3 turn = fem_lanes_polar_rotation(&gradients[points * b]);
            turned = fem_lanes_mat_mul(&turn, true, piola, false);
        }
        fem_lanes entries[6];
        for (int e = 0; e < 6; e++) {
            int i = e % 3, j = (i + e / 3) % 3;
            entries[e] =
                0.5F * (piola->at[i][j] + piola->at[j][i] + turned.at[i][j] + turned.at[j][i]);
        }
        size_t batch = patch->first_batch + b, first = batch * FEM_LANES;
        fem_lanes plastic = sim_plastic_strains(piece->flex, batch);
        for (size_t t = first; t < FEM_MIN(first + FEM_LANES, model->tet_count); t++) {
            float volume = piece->body->model->graph->tet_volumes[model->elements[t]];
            for (int e = 0; e < 6; e++)
                records[t][e] = entries[e][t - first];
            records[t][SIM_STRESS_VOLUME] = volume;
            records[t][SIM_STRESS_PLASTIC] = volume * plastic[t - first];
        }
    }
}
