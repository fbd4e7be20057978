/* Linear elasticity: the forces are -K u. */
#include "mechanics/law.h"

void FEM_VARIANT(fem_law_linear)(const fem_law *law, fem_lanes_mat3 *restrict stress,
                                 fem_lanes *restrict energy,
                                 const fem_lanes_mat3 *restrict gradient,
                                 const fem_moduli *restrict moduli)
{
    (void)law;
    *stress = fem_hooke(energy, gradient, NULL, moduli);
}
