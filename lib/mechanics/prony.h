/* Viscoelasticity by a Prony series, at finite strain (Simo, 1987). The shear stress relaxes, and
 * the pressure does not. With D the deviatoric part of the law's second Piola-Kirchhoff stress,
 *
 *   tau_i dQ_i/dt = D - Q_i,    T = sum of g_i Q_i,    P = the law's - dev(F T F^T) F^-T
 *
 * so a strain that is held keeps the share 1 - sum of g_i (1 - exp(-t / tau_i)) of its stress. */
#ifndef FEM_MECHANICS_PRONY_H
#define FEM_MECHANICS_PRONY_H

#include "mechanics/volumetric.h"

/* Symmetric: xx, yy, zz, xy, yz, xz. */
typedef struct {
    fem_lanes at[6];
} fem_lanes_tensor;

typedef struct {
    fem_lanes_mat3 h, inverse; /* F - I, and F^-T; 0 and I in linear elasticity */
} fem_prony_strain;

/* In a crushed element the inverse fades away. */
FEM_INLINE fem_prony_strain fem_prony_strain_of(const fem_lanes_mat3 *h, bool finite)
{
    const float least_volume = 0.2F;
    fem_prony_strain found = {0};
    if (finite)
        found.h = *h;
    fem_finite_strain strain = fem_finite_strain_of(&found.h);
    fem_lanes kept = fem_lanes_max(1 + strain.j, fem_lanes_all(least_volume));
    fem_lanes volume = fem_lanes_max(1 + strain.j, fem_lanes_all(0));
    fem_add_near_identity(&found.inverse, volume / (kept * kept), &strain.cofactor);
    return found;
}

/* P - (P : F / 3) F^-T */
FEM_INLINE fem_lanes_mat3 fem_prony_shear_part(fem_lanes_mat3 stress,
                                               const fem_prony_strain *strain)
{
    fem_lanes mean = (fem_lanes_mat_trace(&stress) + fem_lanes_mat_dot(&stress, &strain->h)) / 3;
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        stress.at[e / 3][e % 3] -= mean * strain->inverse.at[e / 3][e % 3];
    return stress;
}

/* D, from the law's P. */
FEM_INLINE fem_lanes_tensor fem_prony_deviator(const fem_lanes_mat3 *stress,
                                               const fem_prony_strain *strain)
{
    fem_lanes_mat3 shear = fem_prony_shear_part(*stress, strain);
    fem_lanes_mat3 second = fem_lanes_mat_mul(&strain->inverse, true, &shear, false);
    fem_lanes_tensor found;
    FEM_UNROLL
    for (int e = 0; e < 6; e++)
        found.at[e] =
            0.5F * (second.at[e % 3][(e + e / 3) % 3] + second.at[(e + e / 3) % 3][e % 3]);
    return found;
}

/* Takes from P what T has relaxed. */
FEM_INLINE void fem_prony_relax(fem_lanes_mat3 *stress, const fem_lanes_tensor *relaxed,
                                const fem_prony_strain *strain)
{
    fem_lanes_mat3 second;
    FEM_UNROLL
    for (int e = 0; e < 6; e++)
        second.at[e % 3][(e + e / 3) % 3] = second.at[(e + e / 3) % 3][e % 3] = relaxed->at[e];
    fem_lanes_mat3 shear =
        fem_prony_shear_part(fem_lanes_push_forward(&strain->h, &second), strain);
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        stress->at[e / 3][e % 3] -= shear.at[e / 3][e % 3];
}

#endif
