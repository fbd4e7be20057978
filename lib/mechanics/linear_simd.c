/* Linear elasticity: the forces are -K u. */
#include "mechanics/law.h"

void FEM_VARIANT(fem_law_linear)(fem_lanes_mat3 *restrict stress, fem_lanes *restrict energy,
                                 const fem_lanes_mat3 *restrict gradient,
                                 const fem_moduli *restrict moduli)
{
    *stress = fem_hooke(energy, gradient, NULL, moduli);
}
