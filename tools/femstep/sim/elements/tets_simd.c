/* The force kernel. */
#include "elements/point_stress.h"
#include "elements/pressure_cells.h"
#include "elements/quadratic.h"

#include <string.h>

FEM_INLINE fem_lanes_mat3 displacement_gradient(const sim_batch *batch, fem_float4 *slots)
{
    fem_lanes_mat3 edges;
    FEM_UNROLL
    for (int k = 0; k < 3; k++) {
        sim_lanes_vec3 edge = sim_term_read(slots, batch->corners[k + 1], batch->corners[0]);
        FEM_UNROLL
        for (int axis = 0; axis < 3; axis++)
            edges.at[axis][k] = edge.at[axis];
    }
    return fem_lanes_mat_mul(&edges, false, &batch->gradients, false);
}

FEM_INLINE void scatter(const sim_batch *batch, const fem_lanes_mat3 *stress, fem_float4 *slots)
{
    fem_lanes_mat3 forces = fem_lanes_mat_mul(stress, false, &batch->gradients, true);
    sim_lanes_vec3 corners[3];
    FEM_UNROLL
    for (int k = 0; k < 3; k++)
        corners[k] = (sim_lanes_vec3){{forces.at[0][k], forces.at[1][k], forces.at[2][k]}};
    sim_term_scatter(slots, batch->corners, corners, 3);
}

/* The corner that each of a cube's first four tets has to itself. Its edges from there give the
 * columns of its H. */
static const int APEXES[4] = {0, 3, 5, 6};

FEM_INLINE void cube_gradients(fem_lanes_mat3 strain[SIM_CUBE_TETS], const sim_cube_batch *cubes,
                               fem_float4 *slots)
{
    fem_lanes at[8][4];
    FEM_UNROLL
    for (int c = 0; c < 8; c++) {
        FEM_UNROLL
        for (int i = 0; i < 4; i++)
            at[c][i] = sim_term_pair(slots, cubes->corners[c], i);
        fem_lanes_transpose(at[c]);
    }
    fem_lanes scale = cubes->per_side, half = 0.5F * scale;
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        FEM_UNROLL
        for (int e = 0; e < 12; e++) {
            int apex = APEXES[e / 3], bit = 1 << e % 3;
            strain[e / 3].at[i][e % 3] = scale * (at[apex | bit][i] - at[apex & ~bit][i]);
        }
        fem_lanes along[3] = {at[1][i] - at[7][i], at[2][i] - at[7][i], at[4][i] - at[7][i]};
        FEM_UNROLL
        for (int j = 0; j < 3; j++)
            strain[4].at[i][j] = half * (along[j] - (along[(j + 1) % 3] + along[(j + 2) % 3]));
    }
}

FEM_INLINE void cube_scatter(const sim_cube_batch *cubes,
                             const fem_lanes_mat3 stress[SIM_CUBE_TETS], fem_float4 *slots)
{
    FEM_UNROLL
    for (int c = 0; c < 8; c++) {
        bool middle = __builtin_parity((unsigned)c);
        fem_lanes forces[4] = {{0}};
        FEM_UNROLL
        for (int i = 0; i < 3; i++) {
            fem_lanes terms[3];
            FEM_UNROLL
            for (int j = 0; j < 3; j++) {
                int apex = middle ? c ^ 1 << j : c;
                terms[j] = stress[apex / 2].at[i][j];
                if (middle)
                    terms[j] = fem_mad(fem_lanes_all(0.5F), stress[4].at[i][j], terms[j]);
                if (!(c >> j & 1))
                    terms[j] = -terms[j];
            }
            forces[i] = cubes->per_side * (terms[0] + terms[1] + terms[2]);
        }
        fem_lanes_transpose(forces);
        FEM_UNROLL
        for (int i = 0; i < 4; i++)
            sim_term_add_pair(slots, cubes->corners[c], i, forces[i]);
    }
}

/* The inputs and the sums of the evaluation of one patch. */
typedef struct {
    sim_flex *flex;
    fem_float4 *displacements, *gradients; /* by slot */
    fem_lanes measure;
    bool flowing;
} evaluation;

/* From H to V P, for `count` batches. Each part of the work goes over all of them before the next
 * starts, so that the CPU finds independent instructions close together. */
FEM_INLINE void find_stresses(evaluation *work, fem_lanes_mat3 *stress, fem_lanes_mat3 *strain,
                              size_t first, size_t count, const sim_cube_batch *cubes)
{
    const sim_flex *flex = work->flex;
    const sim_batch *batches = flex->model->batches + first;
    for (size_t b = 0; b < count; b++)
        sim_remove_plastic_strain(&strain[b], flex, first + b);
    if (flex->work.measures_energy) {
        for (size_t b = 0; b < count; b++)
            work->measure += sim_energy_measure(&stress[b], &strain[b], flex, first + b);
        return;
    }
    for (size_t b = 0; b < count; b++) {
        fem_law_evaluate(flex->work.law, &stress[b], NULL, &strain[b],
                         cubes ? &cubes->moduli[b] : &batches[b].moduli);
    }
    for (size_t b = 0; b < count; b++)
        work->measure =
            fem_mad(sim_finish_stress(&stress[b], &strain[b], flex, first + b, &work->flowing),
                    cubes ? cubes->compliances[b] : batches[b].compliance, work->measure);
}

static void evaluate_tets(evaluation *work, size_t first, size_t count)
{
    const sim_batch *batches = work->flex->model->batches + first;
    fem_lanes_mat3 strain[SIM_CUBE_TETS], stress[SIM_CUBE_TETS];
    for (size_t b = 0; b < count; b++)
        strain[b] = displacement_gradient(&batches[b], work->displacements);
    find_stresses(work, stress, strain, first, count, NULL);
    for (size_t b = 0; b < count; b++)
        scatter(&batches[b], &stress[b], work->gradients);
}

static void evaluate_cubes(evaluation *work, size_t first)
{
    const sim_cube_batch *cubes = &work->flex->model->cube_batches[first / SIM_CUBE_TETS];
    fem_lanes_mat3 strain[SIM_CUBE_TETS], stress[SIM_CUBE_TETS];
    cube_gradients(strain, cubes, work->displacements);
    sim_flex *flex = work->flex;
    const sim_cube_cells *cells = flex->work.ignores_cells ? NULL : flex->model->cube_cells;
    fem_lanes *tension = cells ? &flex->work.cell_stresses[first / SIM_CUBE_TETS] : NULL;
    fem_lanes_mat3 cofactors[SIM_CUBE_TETS];
    if (cells) {
        cells += first / SIM_CUBE_TETS;
        fem_lanes change =
            flex->model->law->objective
                ? sim_volume_change(cofactors, strain, cells->volumes, SIM_CUBE_TETS, true)
                : sim_volume_change(cofactors, strain, cells->volumes, SIM_CUBE_TETS, false);
        *tension = cells->modulus * change;
        work->measure += *tension * change;
    }
    find_stresses(work, stress, strain, first, SIM_CUBE_TETS, cubes);
    for (int t = 0; cells && t < SIM_CUBE_TETS; t++)
        sim_lanes_accumulate(&stress[t], cells->volumes[t] * *tension, &cofactors[t]);
    cube_scatter(cubes, stress, work->gradients);
}

void FEM_VARIANT(sim_patch_evaluate)(sim_flex *flex, size_t index, const fem_float4 *displacements)
{
    const sim_patch *patch = &flex->model->patches[index];
    sim_patch_result *result = &flex->work.patches[index];
    fem_float4 local[4 * SIM_PATCH_TETS];
    evaluation work = {.flex = flex,
                       .displacements = local,
                       .gradients = flex->work.slot_gradients + patch->first_slot};
    sim_patch_gather(local, flex, patch, displacements);
    memset(work.gradients, 0, patch->slot_count * sizeof *work.gradients);
    if (patch->has_term) {
        const sim_term *term = &patch->term;
        result->strain_measure =
            term->evaluate ? term->evaluate(term->batches, term->count, local, work.gradients)
                           : FEM_VARIANT(sim_cells_evaluate)(flex, term, local, work.gradients);
        return;
    }
    size_t end = patch->first_batch + patch->batch_count;
    for (size_t first = patch->first_batch; first < end; first += SIM_CUBE_TETS) {
        if (first < SIM_CUBE_TETS * flex->model->cube_batch_count)
            evaluate_cubes(&work, first);
        else
            evaluate_tets(&work, first, FEM_MIN(end - first, SIM_CUBE_TETS));
    }
    result->strain_measure = fem_lanes_sum(work.measure);
    result->flowing = work.flowing;
}

void FEM_VARIANT(sim_patch_commit)(sim_flex *flex, size_t index, const fem_float4 *displacements)
{
    const sim_patch *patch = &flex->model->patches[index];
    fem_float4 local[4 * SIM_PATCH_TETS];
    sim_patch_gather(local, flex, patch, displacements);
    for (size_t i = 0; i < patch->batch_count && (flex->state.yielded || flex->state.history);
         i++) {
        size_t b = patch->first_batch + i;
        fem_lanes_mat3 strain = displacement_gradient(&flex->model->batches[b], local);
        sim_commit_flow(flex, b, &strain);
    }
}

void FEM_VARIANT(sim_patch_stresses)(const sim_flex *flex, size_t index,
                                     const fem_float4 *displacements, fem_lanes_mat3 *gradients,
                                     fem_lanes_mat3 *stresses)
{
    const sim_flex_model *model = flex->model;
    if (model->edges) {
        FEM_VARIANT(sim_quadratic_stresses)(flex, index, displacements, gradients, stresses);
        return;
    }
    const sim_patch *patch = &model->patches[index];
    fem_float4 local[4 * SIM_PATCH_TETS];
    sim_patch_gather(local, flex, patch, displacements);
    for (size_t i = 0; i < patch->batch_count; i++) {
        size_t b = patch->first_batch + i;
        fem_lanes_mat3 strain = gradients[i] = displacement_gradient(&model->batches[b], local);
        bool flowing = false;
        sim_remove_plastic_strain(&strain, flex, b);
        fem_law_evaluate(flex->work.law, &stresses[i], NULL, &strain, &model->batches[b].moduli);
        sim_finish_stress(&stresses[i], &strain, flex, b, &flowing);
        if (model->cell_members && !flex->work.ignores_cells)
            FEM_VARIANT(sim_cells_stress)(&stresses[i], flex, b, &gradients[i]);
    }
}
