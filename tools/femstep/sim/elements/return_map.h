/* Von Mises plasticity for one batch: a radial return in logarithmic strain, and the exponential
 * map. It is exact for any length of step along a straight strain path, keeps the volume, and does
 * not see rotation.
 *
 *   Fe = F Fp^-1,   N = dev(log(Fe^T Fe) / 2),   e = sqrt(2/3 N : N)     at the old Fp
 *   flow = max(0, (e - yield - hardening strain) / (1 + hardening), e c t / (1 + c t))
 *   Fp^-1 <- Fp^-1 exp(-N flow / e),   P = Pe(Fe) Fp^-T                  at the new Fp
 *
 * c is the creep rate and t the time. Linear elasticity has no use for finite strain: there
 * Fe = F + Fp^-1 - I, and the logarithm and exponential are their first terms.
 *
 * With damping the kernel sees u + beta d. Only elastic strain is to be damped, so the flow that it
 * finds is ahead by beta too, and the share t / (t + beta) of it has really happened. */
#ifndef SIM_ELEMENTS_RETURN_MAP_H
#define SIM_ELEMENTS_RETURN_MAP_H

#include "elements/flex.h"

/* Whether the batch could be at yield, from the square of its elastic stress Pe. The von Mises
 * stress is at most 1.23 |Pe| times the elastic stretch; this leaves room for a stretch of 1.2. */
FEM_INLINE bool sim_may_flow(const sim_flex *flex, size_t batch, fem_lanes square)
{
    const sim_ductility *ductility = &flex->model->ductility[batch];
    fem_lanes limit = ductility->yield;
    if (flex->state.yielded[batch])
        limit = fem_mad(ductility->hardening, flex->state.plastic_batches[batch].strain, limit);
    limit *= 2 * flex->model->batches[batch].moduli.mu;
    return fem_lanes_any(FEM_COMPARE(square, >, limit * limit)) ||
           (flex->model->creeps && fem_lanes_any(FEM_COMPARE(ductility->creep, >, 0)));
}

/* (I + a) (I + b) - I */
FEM_INLINE fem_lanes_mat3 sim_offsets_compose(const fem_lanes_mat3 *a, const fem_lanes_mat3 *b,
                                              bool finite)
{
    fem_lanes_mat3 sum = finite ? fem_lanes_push_forward(a, b) : *b;
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        sum.at[e / 3][e % 3] += a->at[e / 3][e % 3];
    return sum;
}

/* stress (I + offset)^T */
FEM_INLINE fem_lanes_mat3 sim_stress_pull_back(const fem_lanes_mat3 *stress,
                                               const fem_lanes_mat3 *offset)
{
    fem_lanes_mat3 sum = fem_lanes_mat_mul(stress, false, offset, true);
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        sum.at[e / 3][e % 3] += stress->at[e / 3][e % 3];
    return sum;
}

/* `trial` is Fe - I at the old Fp, and `stress` is Pe there. If any tet flows, replaces the stress
 * by Pe exp(-N flow / e) at the new Fp, sets `after` unless that is NULL, and returns true. */
typedef bool sim_return_map_function(const sim_flex *flex, size_t batch,
                                     const fem_lanes_mat3 *trial, fem_lanes_mat3 *stress,
                                     sim_plastic_batch *after);
FEM_DECLARE_VARIANTS(sim_return_map_function, sim_return_map);

#endif
