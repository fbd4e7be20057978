/* The force kernel. */
#include "elasticity/yield.h"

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

FEM_INLINE void gather(fem_quad *local, const fem_elements *elements, const fem_patch *patch,
                       const fem_quad *displacements)
{
    for (size_t slot = 0; slot < patch->slot_count; slot++)
        local[slot] = displacements[elements->slot_nodes[patch->first_slot + slot]];
}

FEM_INLINE bool has_set(const fem_elements *elements, size_t batch)
{
    return elements->plasticity.yielded && elements->plasticity.yielded[batch];
}

/* From H to Fe - I. */
FEM_INLINE void take_out_set(fem_lanes_mat3 *strain, const fem_elements *elements, size_t batch)
{
    if (has_set(elements, batch))
        *strain = fem_offsets_compose(strain, &elements->plasticity.sets[batch].offset,
                                      elements->law->rotates);
}

/* From the law's stress for the elastic strain to P. Returns the batch's strain measure. */
FEM_INLINE fem_lanes finish_stress(fem_lanes_mat3 *stress, const fem_lanes_mat3 *strain,
                                   const fem_elements *elements, size_t batch, bool *flowing)
{
    fem_lanes square = fem_lanes_mat_dot(stress, stress);
    if (elements->plasticity.yielded && fem_may_flow(elements, batch, square) &&
        FEM_VARIANT(fem_yield_return)(elements, batch, strain, stress, NULL)) {
        square = fem_lanes_mat_dot(stress, stress);
        *flowing = true;
    }
    if (has_set(elements, batch) && elements->law->rotates)
        *stress = fem_stress_pull_back(stress, &elements->plasticity.sets[batch].offset);
    return square * elements->batches[batch].compliance;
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
    gather(local, elements, patch, displacements);
    memset(gradients, 0, patch->slot_count * sizeof *gradients);

    fem_lanes measure = {0};
    bool flowing = false;
    size_t end = patch->first_batch + patch->batch_count;
    for (size_t first = patch->first_batch; first < end; first += GROUP) {
        const fem_batch *batches = elements->batches + first;
        size_t count = FEM_MIN(end - first, GROUP);
        fem_lanes_mat3 strain[GROUP], stress[GROUP];
        for (size_t b = 0; b < count; b++) {
            strain[b] = displacement_gradient(&batches[b], local);
            take_out_set(&strain[b], elements, first + b);
        }
        for (size_t b = 0; b < count; b++)
            elements->law->respond(&stress[b], NULL, &strain[b], &batches[b].moduli);
        for (size_t b = 0; b < count; b++) {
            measure += finish_stress(&stress[b], &strain[b], elements, first + b, &flowing);
            scatter(&batches[b], &stress[b], gradients);
        }
    }
    patch->strain_measure = fem_lanes_sum(measure);
    patch->flowing = flowing;
}

void FEM_VARIANT(fem_patch_commit)(const fem_elements *elements, size_t index,
                                   const fem_quad *displacements)
{
    const fem_plasticity *plasticity = &elements->plasticity;
    const fem_patch *patch = &elements->patches[index];
    fem_quad local[4 * FEM_PATCH_TETS];
    gather(local, elements, patch, displacements);
    for (size_t i = 0; i < patch->batch_count && plasticity->yielded; i++) {
        size_t b = patch->first_batch + i;
        fem_lanes_mat3 strain = displacement_gradient(&elements->batches[b], local), stress;
        take_out_set(&strain, elements, b);
        elements->law->respond(&stress, NULL, &strain, &elements->batches[b].moduli);
        if (fem_may_flow(elements, b, fem_lanes_mat_dot(&stress, &stress)) &&
            FEM_VARIANT(fem_yield_return)(elements, b, &strain, &stress, &plasticity->sets[b]))
            plasticity->yielded[b] = true;
    }
}

void FEM_VARIANT(fem_patch_stresses)(const fem_elements *elements, size_t index,
                                     const fem_quad *displacements, fem_lanes_mat3 *gradients,
                                     fem_lanes_mat3 *stresses)
{
    const fem_patch *patch = &elements->patches[index];
    fem_quad local[4 * FEM_PATCH_TETS];
    gather(local, elements, patch, displacements);
    for (size_t i = 0; i < patch->batch_count; i++) {
        size_t b = patch->first_batch + i;
        fem_lanes_mat3 strain = gradients[i] = displacement_gradient(&elements->batches[b], local);
        bool flowing = false;
        take_out_set(&strain, elements, b);
        elements->law->respond(&stresses[i], NULL, &strain, &elements->batches[b].moduli);
        finish_stress(&stresses[i], &strain, elements, b, &flowing);
    }
}
