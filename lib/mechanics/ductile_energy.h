/* In a hard blow a ductile tet's recorded plastic strain lags behind its flow: damping looks ahead
 * of the shape, and the flow of a tet that is nearly flat is not kept at all. Its elastic strain
 * then overstates what it stores, which is the energy of its change of volume, and that of a shear
 * up to yield. */
#ifndef FEM_MECHANICS_DUCTILE_ENERGY_H
#define FEM_MECHANICS_DUCTILE_ENERGY_H

#include "base/vec.h"

/* From the law's `energy` at Fe - I, and the present yield stress [J/m^3]. */
static inline float fem_ductile_energy(float energy, fem_mat3 elastic, double mu, double lambda,
                                       double yield)
{
    const double room = 1.2; /* for a law that is not linear */
    double change = fem_mat_det(fem_mat_add_scaled(elastic, 1, fem_mat_identity())) - 1,
           bulk = (lambda + 2 * mu / 3) * change * change / 2;
    return (float)fem_min(energy, room * (bulk + yield * yield / (3 * mu)));
}

#endif
