/* The force kernel. */
#include "elasticity/yield.h"
#include "models/cells.h"

#include <string.h>

FEM_INLINE fem_float4 *slot_at(fem_float4 *slots, uint16_t corner)
{
    return (fem_float4 *)((float *)slots + corner);
}

/* Lanes i and i + 4 of one corner. */
FEM_INLINE fem_lanes load_pair(fem_float4 *slots, const uint16_t corner[FEM_LANES], int i)
{
    return fem_lanes_join(*slot_at(slots, corner[i]), *slot_at(slots, corner[i + 4]));
}

FEM_INLINE void add_pair(fem_float4 *slots, const uint16_t corner[FEM_LANES], int i, fem_lanes pair)
{
    *slot_at(slots, corner[i]) += fem_lanes_low(pair);
    *slot_at(slots, corner[i + 4]) += fem_lanes_high(pair);
}

FEM_INLINE fem_lanes_mat3 displacement_gradient(const fem_batch *batch, fem_float4 *slots)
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

FEM_INLINE void scatter(const fem_batch *batch, const fem_lanes_mat3 *stress, fem_float4 *slots)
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

/* The corner that each of a cube's first four tets has to itself. Its edges from there give the
 * columns of its H. */
static const int APEXES[4] = {0, 3, 5, 6};

FEM_INLINE void cube_gradients(fem_lanes_mat3 strain[FEM_CUBE_TETS], const fem_cube_batch *cubes,
                               fem_float4 *slots)
{
    fem_lanes at[8][4];
    FEM_UNROLL
    for (int c = 0; c < 8; c++) {
        FEM_UNROLL
        for (int i = 0; i < 4; i++)
            at[c][i] = load_pair(slots, cubes->corners[c], i);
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

FEM_INLINE void cube_scatter(const fem_cube_batch *cubes,
                             const fem_lanes_mat3 stress[FEM_CUBE_TETS], fem_float4 *slots)
{
    FEM_UNROLL
    for (int c = 0; c < 8; c++) {
        bool middle = __builtin_parity((unsigned)c);
        fem_lanes pull[4] = {{0}};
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
            pull[i] = cubes->per_side * (terms[0] + terms[1] + terms[2]);
        }
        fem_lanes_transpose(pull);
        FEM_UNROLL
        for (int i = 0; i < 4; i++)
            add_pair(slots, cubes->corners[c], i, pull[i]);
    }
}

FEM_INLINE void gather(fem_float4 *local, const fem_elements *elements, const fem_patch *patch,
                       const fem_float4 *displacements)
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
                                      elements->law->objective);
}

/* From the law's stress for the elastic strain to P. Returns the square of the stress. */
FEM_INLINE fem_lanes finish_stress(fem_lanes_mat3 *stress, const fem_lanes_mat3 *strain,
                                   const fem_elements *elements, size_t batch, bool *flowing)
{
    fem_lanes square = fem_lanes_mat_dot(stress, stress);
    if (elements->plasticity.yielded && fem_may_flow(elements, batch, square) &&
        FEM_VARIANT(fem_yield_return)(elements, batch, strain, stress, NULL)) {
        square = fem_lanes_mat_dot(stress, stress);
        *flowing = true;
    }
    if (has_set(elements, batch) && elements->law->objective)
        *stress = fem_stress_pull_back(stress, &elements->plasticity.sets[batch].offset);
    return square;
}

/* What the evaluation of a patch works on and sums. */
typedef struct {
    const fem_elements *elements;
    fem_float4 *displacements, *gradients; /* by slot */
    fem_lanes measure;
    bool flowing;
} evaluation;

/* From H to V P, for `count` batches. Each part of the work goes over all of them before the next
 * starts, so that the CPU finds independent instructions close together. */
FEM_INLINE void respond(evaluation *work, fem_lanes_mat3 *stress, fem_lanes_mat3 *strain,
                        size_t first, size_t count, const fem_cube_batch *cubes)
{
    const fem_elements *elements = work->elements;
    const fem_batch *batches = elements->batches + first;
    for (size_t b = 0; b < count; b++) {
        take_out_set(&strain[b], elements, first + b);
        elements->law->evaluate(&stress[b], NULL, &strain[b],
                                cubes ? &cubes->moduli[b] : &batches[b].moduli);
    }
    for (size_t b = 0; b < count; b++)
        work->measure =
            fem_mad(finish_stress(&stress[b], &strain[b], elements, first + b, &work->flowing),
                    cubes ? cubes->compliances[b] : batches[b].compliance, work->measure);
}

static void evaluate_tets(evaluation *work, size_t first, size_t count)
{
    const fem_batch *batches = work->elements->batches + first;
    fem_lanes_mat3 strain[FEM_CUBE_TETS], stress[FEM_CUBE_TETS];
    for (size_t b = 0; b < count; b++)
        strain[b] = displacement_gradient(&batches[b], work->displacements);
    respond(work, stress, strain, first, count, NULL);
    for (size_t b = 0; b < count; b++)
        scatter(&batches[b], &stress[b], work->gradients);
}

/* Sets the cells' tension, and cof F for each tet. Returns twice their energy. */
FEM_INLINE fem_lanes swell_cubes(fem_cube_cells *cells, fem_lanes_mat3 cofactors[FEM_CUBE_TETS],
                                 const fem_lanes_mat3 strain[FEM_CUBE_TETS], bool rotates)
{
    fem_lanes gain = {0};
    for (int t = 0; t < FEM_CUBE_TETS; t++) {
        const fem_lanes_mat3 *h = &strain[t];
        fem_lanes trace = fem_lanes_mat_trace(h), higher = {0};
        fem_lanes_mat3 of_f = {0};
        if (rotates) { /* cof F = I + tr(H) I - H^T + cof H */
            of_f = fem_lanes_mat_cofactor(h);
            higher = fem_lanes_mat_trace(&of_f);
            FEM_UNROLL
            for (int e = 0; e < 9; e++) {
                if (e < 3)
                    higher = fem_mad(h->at[0][e], of_f.at[0][e], higher);
                of_f.at[e / 3][e % 3] -= h->at[e % 3][e / 3];
            }
        }
        FEM_UNROLL
        for (int i = 0; i < 3; i++)
            of_f.at[i][i] += 1 + (float)rotates * trace;
        cofactors[t] = of_f;
        gain = fem_mad(cells->volumes[t], trace + higher, gain);
    }
    cells->tension = cells->modulus * gain;
    return cells->tension * gain;
}

static void evaluate_cubes(evaluation *work, size_t first)
{
    const fem_cube_batch *cubes = &work->elements->cube_batches[first / FEM_CUBE_TETS];
    fem_lanes_mat3 strain[FEM_CUBE_TETS], stress[FEM_CUBE_TETS];
    cube_gradients(strain, cubes, work->displacements);
    fem_cube_cells *cells = work->elements->loose ? NULL : work->elements->cube_cells;
    fem_lanes_mat3 cofactors[FEM_CUBE_TETS];
    if (cells) {
        cells += first / FEM_CUBE_TETS;
        if (work->elements->law->objective)
            work->measure += swell_cubes(cells, cofactors, strain, true);
        else
            work->measure += swell_cubes(cells, cofactors, strain, false);
    }
    respond(work, stress, strain, first, FEM_CUBE_TETS, cubes);
    for (int t = 0; cells && t < FEM_CUBE_TETS; t++) {
        fem_lanes load = cells->volumes[t] * cells->tension;
        FEM_UNROLL
        for (int e = 0; e < 9; e++)
            stress[t].at[e / 3][e % 3] =
                fem_mad(load, cofactors[t].at[e / 3][e % 3], stress[t].at[e / 3][e % 3]);
    }
    cube_scatter(cubes, stress, work->gradients);
}

void FEM_VARIANT(fem_patch_evaluate)(const fem_elements *elements, size_t index,
                                     const fem_float4 *displacements)
{
    fem_patch *patch = &elements->patches[index];
    fem_float4 local[4 * FEM_PATCH_TETS];
    evaluation work = {.elements = elements,
                       .displacements = local,
                       .gradients = elements->slot_gradients + patch->first_slot};
    gather(local, elements, patch, displacements);
    memset(work.gradients, 0, patch->slot_count * sizeof *work.gradients);
    if (patch->term.evaluate) {
        size_t count = elements->loose ? 0 : patch->term.count;
        patch->strain_measure =
            patch->term.evaluate(patch->term.batches, count, local, work.gradients);
        return;
    }
    size_t end = patch->first_batch + patch->batch_count;
    for (size_t first = patch->first_batch; first < end; first += FEM_CUBE_TETS) {
        if (first < FEM_CUBE_TETS * elements->cube_batch_count)
            evaluate_cubes(&work, first);
        else
            evaluate_tets(&work, first, FEM_MIN(end - first, FEM_CUBE_TETS));
    }
    patch->strain_measure = fem_lanes_sum(work.measure);
    patch->flowing = work.flowing;
}

void FEM_VARIANT(fem_patch_commit)(const fem_elements *elements, size_t index,
                                   const fem_float4 *displacements)
{
    const fem_plasticity *plasticity = &elements->plasticity;
    const fem_patch *patch = &elements->patches[index];
    fem_float4 local[4 * FEM_PATCH_TETS];
    gather(local, elements, patch, displacements);
    for (size_t i = 0; i < patch->batch_count && plasticity->yielded; i++) {
        size_t b = patch->first_batch + i;
        fem_lanes_mat3 strain = displacement_gradient(&elements->batches[b], local), stress;
        take_out_set(&strain, elements, b);
        elements->law->evaluate(&stress, NULL, &strain, &elements->batches[b].moduli);
        if (fem_may_flow(elements, b, fem_lanes_mat_dot(&stress, &stress)) &&
            FEM_VARIANT(fem_yield_return)(elements, b, &strain, &stress, &plasticity->sets[b]))
            plasticity->yielded[b] = true;
    }
}

void FEM_VARIANT(fem_patch_stresses)(const fem_elements *elements, size_t index,
                                     const fem_float4 *displacements, fem_lanes_mat3 *gradients,
                                     fem_lanes_mat3 *stresses)
{
    const fem_patch *patch = &elements->patches[index];
    fem_float4 local[4 * FEM_PATCH_TETS];
    gather(local, elements, patch, displacements);
    for (size_t i = 0; i < patch->batch_count; i++) {
        size_t b = patch->first_batch + i;
        fem_lanes_mat3 strain = gradients[i] = displacement_gradient(&elements->batches[b], local);
        bool flowing = false;
        take_out_set(&strain, elements, b);
        elements->law->evaluate(&stresses[i], NULL, &strain, &elements->batches[b].moduli);
        finish_stress(&stresses[i], &strain, elements, b, &flowing);
        if (elements->shares && !elements->loose)
            FEM_VARIANT(fem_cells_stress)(&stresses[i], elements, b, &gradients[i]);
    }
}
