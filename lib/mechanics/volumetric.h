/* What the laws of rubber share: their measures of strain, and their resistance to a change of
 * volume. */
#ifndef FEM_MECHANICS_VOLUMETRIC_H
#define FEM_MECHANICS_VOLUMETRIC_H

#include "mechanics/law.h"

/* A soft body that falls has enough energy to flatten its elements. So below this volume ratio,
 * with c = 1 - det F / FEM_CRUSHED, a law adds the pressure 8 modulus c^2. That continues linearly
 * once the element is inverted. */
static const float FEM_CRUSHED = 0.6F;

/* Returns that pressure, which is negative, for j = det F - 1, and sets its energy. */
static inline fem_lanes fem_compression_penalty(fem_lanes *energy, fem_lanes j, fem_lanes modulus)
{
    fem_lanes c = fem_lanes_max(1 - (1 + j) / FEM_CRUSHED, fem_lanes_all(0));
    fem_lanes past = fem_lanes_max(c - 1, fem_lanes_all(0)), scale = 8 * modulus;
    *energy = scale * (FEM_CRUSHED / 3) * (c * c * c - past * past * past);
    return scale * (past * past - c * c);
}

typedef struct {
    fem_lanes j;             /* det F - 1 */
    fem_lanes_mat3 cofactor; /* cof F - I */
    fem_lanes_mat3 c;        /* F^T F - I */
} fem_finite_strain;

FEM_INLINE fem_finite_strain fem_finite_strain_of(const fem_lanes_mat3 *h)
{
    fem_finite_strain strain = {.cofactor = fem_lanes_mat_cofactor(h),
                                .c = fem_lanes_mat_mul(h, true, h, false)};
    fem_lanes trace = fem_lanes_mat_trace(h), higher = fem_lanes_mat_trace(&strain.cofactor);
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        higher = fem_mad(h->at[0][i], strain.cofactor.at[0][i], higher);
    strain.j = trace + higher;
    FEM_UNROLL
    for (int e = 0; e < 9; e++) {
        int a = e / 3, b = e % 3;
        strain.c.at[a][b] += h->at[a][b] + h->at[b][a];
        strain.cofactor.at[a][b] -= h->at[b][a];
        if (a == b)
            strain.cofactor.at[a][b] += trace;
    }
    return strain;
}

/* stress += scale (I + offset) */
FEM_INLINE void fem_add_near_identity(fem_lanes_mat3 *stress, fem_lanes scale,
                                      const fem_lanes_mat3 *offset)
{
    FEM_UNROLL
    for (int e = 0; e < 9; e++) {
        fem_lanes *sum = &stress->at[e / 3][e % 3];
        if (e % 4 == 0)
            *sum += scale;
        *sum = fem_mad(scale, offset->at[e / 3][e % 3], *sum);
    }
}

/* The derivative by det F of K j^2 / 2 and the penalty, where K is the bulk modulus. It also sets
 * that energy. */
FEM_INLINE fem_lanes fem_volumetric_tension(fem_lanes *energy, fem_lanes j,
                                            const fem_moduli *moduli)
{
    fem_lanes bulk = fem_mad(moduli->mu, fem_lanes_all(2.0F / 3), moduli->lambda);
    fem_lanes tension = bulk * j;
    *energy = fem_lanes_all(0);
    if (fem_lanes_any(FEM_COMPARE(j, <, FEM_CRUSHED - 1)))
        tension += fem_compression_penalty(energy, j, moduli->mu + bulk);
    *energy += 0.5F * bulk * j * j;
    return tension;
}

#endif
