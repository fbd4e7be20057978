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
#ifndef FEMSTEP_ELASTICITY_YIELD_H
#define FEMSTEP_ELASTICITY_YIELD_H

#include "elasticity/elements.h"

/* Whether the batch could be at yield, from the square of its elastic stress Pe. The von Mises
 * stress is at most 1.23 |Pe| times the elastic stretch; this leaves room for a stretch of 1.2. */
FEM_INLINE bool fem_may_flow(const fem_elements *elements, size_t batch, fem_lanes square)
{
    const fem_plasticity *plasticity = &elements->plasticity;
    const fem_ductility *ductility = &plasticity->ductility[batch];
    fem_lanes limit = ductility->yield;
    if (plasticity->yielded[batch])
        limit = fem_mad(ductility->hardening, plasticity->sets[batch].strain, limit);
    limit *= 2 * elements->batches[batch].moduli.mu;
    return fem_lanes_any(square > limit * limit) ||
           (plasticity->creeps && fem_lanes_any(ductility->creep > 0));
}

/* (I + a) (I + b) - I */
FEM_INLINE fem_lanes_mat3 fem_offsets_compose(const fem_lanes_mat3 *a, const fem_lanes_mat3 *b,
                                              bool finite)
{
    fem_lanes_mat3 sum = finite ? fem_lanes_push_forward(a, b) : *b;
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        sum.at[e / 3][e % 3] += a->at[e / 3][e % 3];
    return sum;
}

/* stress (I + offset)^T */
FEM_INLINE fem_lanes_mat3 fem_stress_pull_back(const fem_lanes_mat3 *stress,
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
typedef bool fem_yield_function(const fem_elements *elements, size_t batch,
                                const fem_lanes_mat3 *trial, fem_lanes_mat3 *stress,
                                fem_set *after);
FEM_DECLARE_VARIANTS(fem_yield_function, fem_yield_return);

#endif
