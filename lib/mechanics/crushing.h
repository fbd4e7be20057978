/* A ductile tet that is nearly flat, or inverted, flows like any other. But that flow is not kept
 * in its plastic strain, or the shape would become permanent. So its elastic strain overstates what
 * it stores, which is little more than the energy of its change of volume. */
#ifndef FEM_MECHANICS_CRUSHING_H
#define FEM_MECHANICS_CRUSHING_H

#include "base/vec.h"

/* The flow that is kept fades to nothing as det Fe falls from the first of these to the second. */
#define FEM_INTACT_VOLUME 0.4F
#define FEM_CRUSHED_VOLUME 0.15F

/* What a ductile point stores, given the law's `energy` at its Fe - I [J/m^3]. */
static inline float fem_ductile_energy(float energy, fem_mat3 elastic, double mu, double lambda)
{
    double volume = fem_mat_det(fem_mat_add_scaled(elastic, 1, fem_mat_identity())),
           bulk = (lambda + 2 * mu / 3) * (volume - 1) * (volume - 1) / 2;
    return volume < FEM_INTACT_VOLUME ? (float)fem_min(energy, bulk) : energy;
}

#endif
