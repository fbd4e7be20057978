/* The Biot stress is force per rest area, as a strength is, and does not turn with the material. */
#include "fracture/tension.h"
#include "mechanics/polar.h"

void FEM_VARIANT(fem_patch_biot)(fem_lanes *records, const fem_piece *piece, size_t index)
{
    const fem_elements *elements = &piece->solid->elements;
    const fem_patch *patch = &elements->patches[index];
    fem_lanes_mat3 gradients[FEM_PATCH_TETS / FEM_LANES], stresses[FEM_PATCH_TETS / FEM_LANES];
    FEM_VARIANT(fem_patch_stresses)(elements, index, piece->solid->z, gradients, stresses);
    for (size_t b = 0; b < patch->batch_count; b++) {
        const fem_lanes_mat3 *piola = &stresses[b];
        fem_lanes_mat3 turned = {0};
        if (elements->law->objective) {
            fem_lanes_mat3 turn = fem_lanes_polar_rotation(&gradients[b]);
            turned = fem_lanes_mat_mul(&turn, true, piola, false);
        }
        fem_lanes entries[6];
        for (int e = 0; e < 6; e++) {
            int i = e % 3, j = (i + e / 3) % 3;
            entries[e] =
                0.5F * (piola->at[i][j] + piola->at[j][i] + turned.at[i][j] + turned.at[j][i]);
        }
        size_t first = (patch->first_batch + b) * FEM_LANES;
        for (size_t t = first; t < FEM_MIN(first + FEM_LANES, elements->tet_count); t++) {
            float volume = piece->member->fabric->tet_volumes[elements->tets[t]];
            for (int e = 0; e < 6; e++)
                records[t][e] = entries[e][t - first];
            records[t][FEM_STRESS_VOLUME] = volume;
            records[t][FEM_STRESS_PLASTIC] =
                volume * fem_plasticity_strain(&elements->plasticity, t);
        }
    }
}
