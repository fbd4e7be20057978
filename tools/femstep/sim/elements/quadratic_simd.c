/* The force kernel of quadratic tets. */
#include "elements/point_stress.h"
#include "elements/quadratic.h"

#include <string.h>

/* As FEM_NODE_BETWEEN, where the compiler can see it. */
static const int BETWEEN[4][4] = {{0, 4, 6, 7}, {4, 1, 5, 8}, {6, 5, 2, 9}, {7, 8, 9, 3}};

FEM_INLINE void find_gradients(fem_lanes_mat3 h[FEM_TET_POINTS], const sim_flex_model *model,
                               size_t index, const fem_float4 *slots)
{
    const sim_quadratic_batch *batch = &model->quadratics[index];
    sim_lanes_vec3 u[FEM_TET_NODES];
    u[0] = (sim_lanes_vec3){{{0}}};
    FEM_UNROLL
    for (int n = 1; n < FEM_TET_NODES; n++)
        u[n] = sim_term_read(slots, batch->nodes[n], batch->nodes[0]);
    fem_lanes_mat3 edges[FEM_TET_POINTS];
    FEM_UNROLL
    for (int e = 0; e < 9; e++) {
        fem_lanes steps[4];
        FEM_UNROLL
        for (int i = 0; i < 4; i++)
            steps[i] = u[BETWEEN[i][e % 3 + 1]].at[e / 3] - u[BETWEEN[i][0]].at[e / 3];
        FEM_UNROLL
        for (int q = 0; q < FEM_TET_POINTS; q++) {
            const fem_lanes *l = batch->places[q];
            edges[q].at[e / 3][e % 3] = fem_mad(
                l[0], steps[0], fem_mad(l[1], steps[1], fem_mad(l[2], steps[2], l[3] * steps[3])));
        }
    }
    for (size_t q = 0; q < FEM_TET_POINTS; q++)
        h[q] = fem_lanes_mat_mul(&edges[q], false,
                                 &model->batches[FEM_TET_POINTS * index + q].gradients, false);
}

FEM_INLINE void scatter(const sim_flex_model *model, size_t index,
                        const fem_lanes_mat3 stress[FEM_TET_POINTS], fem_float4 *slots)
{
    const sim_quadratic_batch *batch = &model->quadratics[index];
    fem_lanes_mat3 pulls[FEM_TET_POINTS];
    for (size_t q = 0; q < FEM_TET_POINTS; q++)
        pulls[q] = fem_lanes_mat_mul(&stress[q], false,
                                     &model->batches[FEM_TET_POINTS * index + q].gradients, true);
    sim_lanes_vec3 forces[FEM_TET_NODES];
    FEM_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        fem_lanes sums[FEM_TET_NODES] = {{0}};
        FEM_UNROLL
        for (int e = 0; e < 12; e++) {
            int i = e / 3, j = e % 3;
            fem_lanes sum = batch->places[0][i] * pulls[0].at[axis][j];
            FEM_UNROLL
            for (int q = 1; q < FEM_TET_POINTS; q++)
                sum = fem_mad(batch->places[q][i], pulls[q].at[axis][j], sum);
            sums[BETWEEN[i][j + 1]] += sum;
            sums[BETWEEN[i][0]] -= sum;
        }
        FEM_UNROLL
        for (int n = 1; n < FEM_TET_NODES; n++)
            forces[n].at[axis] = sums[n];
    }
    sim_term_scatter(slots, batch->nodes, forces + 1, FEM_TET_NODES - 1);
}

/* From H, which it overwrites, to V P. Returns the strain measure. */
FEM_INLINE fem_lanes find_stresses(fem_lanes_mat3 stress[FEM_TET_POINTS],
                                   fem_lanes_mat3 h[FEM_TET_POINTS], const sim_flex *flex,
                                   size_t index, bool *flowing)
{
    const sim_quadratic_batch *batch = &flex->model->quadratics[index];
    size_t first = FEM_TET_POINTS * index;
    const sim_batch *points = flex->model->batches + first;
    bool shares = !flex->work.ignores_cells && fem_lanes_any(FEM_COMPARE(batch->modulus, >, 0));
    fem_lanes_mat3 cofactors[FEM_TET_POINTS];
    fem_lanes change = {0};
    if (shares && flex->model->law->objective)
        change = sim_volume_change(cofactors, h, batch->volumes, FEM_TET_POINTS, true);
    else if (shares)
        change = sim_volume_change(cofactors, h, batch->volumes, FEM_TET_POINTS, false);
    fem_lanes tension = batch->modulus * change, measure = tension * change;
    for (size_t q = 0; q < FEM_TET_POINTS; q++)
        sim_remove_plastic_strain(&h[q], flex, first + q);
    if (flex->work.measures_energy) {
        for (size_t q = 0; q < FEM_TET_POINTS; q++)
            measure += sim_energy_measure(&stress[q], &h[q], flex, first + q);
        return measure;
    }
    for (size_t q = 0; q < FEM_TET_POINTS; q++) {
        fem_law_evaluate(flex->work.law, &stress[q], NULL, &h[q], &points[q].moduli);
    }
    for (size_t q = 0; q < FEM_TET_POINTS; q++) {
        measure = fem_mad(sim_finish_stress(&stress[q], &h[q], flex, first + q, flowing),
                          points[q].compliance, measure);
        if (shares)
            sim_lanes_accumulate(&stress[q], batch->volumes[q] * tension, &cofactors[q]);
    }
    return measure;
}

void FEM_VARIANT(sim_quadratic_evaluate)(sim_flex *flex, size_t index,
                                         const fem_float4 *displacements)
{
    const sim_patch *patch = &flex->model->patches[index];
    fem_float4 local[FEM_TET_NODES * SIM_PATCH_QUADRATICS];
    fem_float4 *gradients = flex->work.slot_gradients + patch->first_slot;
    sim_patch_gather(local, flex, patch, displacements);
    memset(gradients, 0, patch->slot_count * sizeof *gradients);
    fem_lanes measure = {0};
    bool flowing = false;
    for (size_t b = patch->first_batch; b < patch->first_batch + patch->batch_count; b++) {
        fem_lanes_mat3 h[FEM_TET_POINTS], stress[FEM_TET_POINTS];
        find_gradients(h, flex->model, b, local);
        measure += find_stresses(stress, h, flex, b, &flowing);
        scatter(flex->model, b, stress, gradients);
    }
    flex->work.patches[index] = (sim_patch_result){fem_lanes_sum(measure), flowing};
}

void FEM_VARIANT(sim_quadratic_commit)(sim_flex *flex, size_t index,
                                       const fem_float4 *displacements)
{
    const sim_patch *patch = &flex->model->patches[index];
    fem_float4 local[FEM_TET_NODES * SIM_PATCH_QUADRATICS];
    sim_patch_gather(local, flex, patch, displacements);
    for (size_t i = 0; i < patch->batch_count && (flex->state.yielded || flex->state.history);
         i++) {
        fem_lanes_mat3 h[FEM_TET_POINTS];
        find_gradients(h, flex->model, patch->first_batch + i, local);
        for (size_t q = 0; q < FEM_TET_POINTS; q++)
            sim_commit_flow(flex, FEM_TET_POINTS * (patch->first_batch + i) + q, &h[q]);
    }
}

void FEM_VARIANT(sim_quadratic_stresses)(const sim_flex *flex, size_t index,
                                         const fem_float4 *displacements, fem_lanes_mat3 *gradients,
                                         fem_lanes_mat3 *stresses)
{
    const sim_patch *patch = &flex->model->patches[index];
    fem_float4 local[FEM_TET_NODES * SIM_PATCH_QUADRATICS];
    sim_patch_gather(local, flex, patch, displacements);
    for (size_t i = 0; i < patch->batch_count; i++) {
        fem_lanes_mat3 h[FEM_TET_POINTS];
        bool flowing = false;
        find_gradients(h, flex->model, patch->first_batch + i, local);
        memcpy(gradients + FEM_TET_POINTS * i, h, sizeof h);
        find_stresses(stresses + FEM_TET_POINTS * i, h, flex, patch->first_batch + i, &flowing);
    }
}
