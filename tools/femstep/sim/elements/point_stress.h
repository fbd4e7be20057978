/* What the force kernels of linear and quadratic tets share: the stress at a batch of points. */
#ifndef SIM_ELEMENTS_POINT_STRESS_H
#define SIM_ELEMENTS_POINT_STRESS_H

#include "elements/return_map.h"
#include "elements/viscoelasticity.h"
#include "mechanics/ductile_energy.h"

FEM_INLINE void sim_patch_gather(fem_float4 *local, const sim_flex *flex, const sim_patch *patch,
                                 const fem_float4 *displacements)
{
    for (size_t slot = 0; slot < patch->slot_count; slot++)
        local[slot] = displacements[flex->model->slot_nodes[patch->first_slot + slot]];
}

FEM_INLINE bool sim_has_yielded(const sim_flex *flex, size_t batch)
{
    return flex->state.yielded && flex->state.yielded[batch];
}

/* From H to Fe - I. */
FEM_INLINE void sim_remove_plastic_strain(fem_lanes_mat3 *strain, const sim_flex *flex,
                                          size_t batch)
{
    if (sim_has_yielded(flex, batch))
        *strain = sim_offsets_compose(strain, &flex->state.plastic_batches[batch].offset,
                                      flex->model->law->objective);
}

/* From the law's stress for the elastic strain to P. Returns the square of the stress. Fibres add
 * twice their energy over the compliance. */
FEM_INLINE fem_lanes sim_finish_stress(fem_lanes_mat3 *stress, const fem_lanes_mat3 *strain,
                                       const sim_flex *flex, size_t batch, bool *flowing)
{
    fem_lanes square = fem_lanes_mat_dot(stress, stress);
    if (flex->state.yielded && sim_may_flow(flex, batch, square) &&
        FEM_VARIANT(sim_return_map)(flex, batch, strain, stress, NULL)) {
        square = fem_lanes_mat_dot(stress, stress);
        *flowing = true;
    }
    if (sim_has_yielded(flex, batch) && flex->model->law->objective)
        *stress = sim_stress_pull_back(stress, &flex->state.plastic_batches[batch].offset);
    if (flex->state.history) {
        FEM_VARIANT(sim_relax)(flex, batch, strain, stress, NULL);
        *flowing = true;
    }
    if (flex->model->fibres) {
        fem_lanes energy =
            fem_fibre_add(stress, strain, &flex->model->fibres[batch], flex->model->law->objective);
        square += 2 * energy /
                  fem_lanes_max(flex->model->batches[batch].compliance, fem_lanes_all(1e-30F));
    }
    return square;
}

/* Twice the energy at an elastic strain, of which it also sets the law's stress. */
FEM_INLINE fem_lanes sim_energy_measure(fem_lanes_mat3 *stress, const fem_lanes_mat3 *strain,
                                        const sim_flex *flex, size_t batch)
{
    const sim_flex_model *model = flex->model;
    fem_lanes energy;
    const fem_moduli *moduli = &model->batches[batch].moduli;
    fem_law_evaluate(flex->work.law, stress, &energy, strain, moduli);
    if (sim_has_yielded(flex, batch) && model->law->objective) {
        const sim_ductility *ductility = &model->ductility[batch];
        fem_lanes yield = 3 * moduli->mu *
                          fem_mad(ductility->hardening, flex->state.plastic_batches[batch].strain,
                                  ductility->yield);
        for (size_t lane = 0; lane < FEM_LANES; lane++)
            if (moduli->mu[lane] > 0)
                energy[lane] =
                    fem_ductile_energy(energy[lane], fem_lanes_mat_get(strain, lane),
                                       moduli->mu[lane], moduli->lambda[lane], yield[lane]);
    }
    if (model->fibres)
        energy += fem_fibre_add(stress, strain, &model->fibres[batch], model->law->objective);
    return 2 * energy;
}

/* Makes the plastic flow or the relaxation at this H, which it overwrites, permanent. */
FEM_INLINE void sim_commit_flow(sim_flex *flex, size_t batch, fem_lanes_mat3 *strain)
{
    fem_lanes_mat3 stress;
    sim_remove_plastic_strain(strain, flex, batch);
    fem_law_evaluate(flex->work.law, &stress, NULL, strain, &flex->model->batches[batch].moduli);
    if (flex->state.history)
        FEM_VARIANT(sim_relax)
    (flex, batch, strain, &stress, flex->state.history + sim_history_stride(flex->model) * batch);
    else if (sim_may_flow(flex, batch, fem_lanes_mat_dot(&stress, &stress)) &&
             FEM_VARIANT(sim_return_map)(flex, batch, strain, &stress,
                                         &flex->state.plastic_batches[batch]))
        flex->state.yielded[batch] = true;
}

/* The change of volume of `count` points that share a pressure. Sets cof F for each. */
FEM_INLINE fem_lanes sim_volume_change(fem_lanes_mat3 *cofactors, const fem_lanes_mat3 *gradients,
                                       const fem_lanes *volumes, int count, bool rotates)
{
    fem_lanes change = {0};
    for (int t = 0; t < count; t++) {
        const fem_lanes_mat3 *h = &gradients[t];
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
        change = fem_mad(volumes[t], trace + higher, change);
    }
    return change;
}

/* sum += scale m */
FEM_INLINE void sim_lanes_accumulate(fem_lanes_mat3 *sum, fem_lanes scale, const fem_lanes_mat3 *m)
{
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        sum->at[e / 3][e % 3] = fem_mad(scale, m->at[e / 3][e % 3], sum->at[e / 3][e % 3]);
}

#endif
