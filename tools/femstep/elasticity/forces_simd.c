/* The force kernel. */
#include "elasticity/elements.h"

#include <string.h>

FEM_INLINE fem_quad *slot_at(fem_quad *slots, uint16_t corner)
{
    return (fem_quad *)((float *)slots + corner);
}

/* Lanes i and i + 4 of one corner. */
FEM_INLINE fem_lanes load_pair(fem_quad *slots, const uint16_t corner[FEM_LANES], int i)
{
    return fem_lanes_join(*slot_at(slots, corner[i]), *slot_at(slots, corner[i + 4]));
}

FEM_INLINE void add_pair(fem_quad *slots, const uint16_t corner[FEM_LANES], int i, fem_lanes pair)
{
    *slot_at(slots, corner[i]) += fem_lanes_low(pair);
    *slot_at(slots, corner[i + 4]) += fem_lanes_high(pair);
}

FEM_INLINE fem_lanes_mat3 displacement_gradient(const fem_batch *batch, fem_quad *slots)
{
    fem_lanes origin[4];
    fem_lanes_mat3 edges;
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        origin[i] = load_pair(slots, batch->corners[0], i);
    FEM_UNROLL
    for (int k = 0; k < 3; k++) {
        fem_lanes edge[4];
        FEM_UNROLL
        for (int i = 0; i < 4; i++)
            edge[i] = load_pair(slots, batch->corners[k + 1], i) - origin[i];
        fem_lanes_transpose(edge);
        FEM_UNROLL
        for (int axis = 0; axis < 3; axis++)
            edges.at[axis][k] = edge[axis];
    }
    return fem_lanes_mat_mul(&edges, false, &batch->gradients, false);
}

FEM_INLINE void scatter(const fem_batch *batch, const fem_lanes_mat3 *stress, fem_quad *slots)
{
    fem_lanes_mat3 pull = fem_lanes_mat_mul(stress, false, &batch->gradients, true);
    fem_lanes origin[4] = {{0}};
    FEM_UNROLL
    for (int k = 0; k < 3; k++) {
        fem_lanes corner[4] = {pull.at[0][k], pull.at[1][k], pull.at[2][k], {0}};
        fem_lanes_transpose(corner);
        FEM_UNROLL
        for (int i = 0; i < 4; i++) {
            add_pair(slots, batch->corners[k + 1], i, corner[i]);
            origin[i] -= corner[i];
        }
    }
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        add_pair(slots, batch->corners[0], i, origin[i]);
}

void FEM_VARIANT(fem_patch_evaluate)(const fem_elements *elements, size_t index,
                                     const fem_quad *displacements)
{
    /* Each part of the work goes over several batches before the next starts, so that the CPU
     * finds independent instructions close together. */
    enum { GROUP = 4 };
    fem_patch *patch = &elements->patches[index];
    fem_quad local[4 * FEM_PATCH_TETS];
    fem_quad *gradients = elements->slot_gradients + patch->first_slot;
    for (size_t slot = 0; slot < patch->slot_count; slot++)
        local[slot] = displacements[elements->slot_nodes[patch->first_slot + slot]];
    memset(gradients, 0, patch->slot_count * sizeof *gradients);

    fem_lanes measure = {0};
    for (size_t first = 0; first < patch->batch_count; first += GROUP) {
        const fem_batch *batches = elements->batches + patch->first_batch + first;
        size_t count = FEM_MIN(patch->batch_count - first, GROUP);
        fem_lanes_mat3 strain[GROUP], stress[GROUP];
        for (size_t b = 0; b < count; b++)
            strain[b] = displacement_gradient(&batches[b], local);
        for (size_t b = 0; b < count; b++)
            elements->law->respond(&stress[b], NULL, &strain[b], &batches[b].moduli);
        for (size_t b = 0; b < count; b++) {
            measure =
                fem_mad(fem_lanes_mat_dot(&stress[b], &stress[b]), batches[b].compliance, measure);
            scatter(&batches[b], &stress[b], gradients);
        }
    }
    patch->strain_measure = fem_lanes_sum(measure);
}
