/* Corotated elasticity, or warped stiffness: Hooke's law on R^T F - I, and P = R S. R is the
 * rotation nearest F with det R = +1, so an inverted element pushes back out. */
#include "mechanics/law.h"
#include "mechanics/polar.h"

void FEM_VARIANT(fem_law_corotated)(const fem_law *law, fem_lanes_mat3 *restrict stress,
                                    fem_lanes *restrict energy,
                                    const fem_lanes_mat3 *restrict gradient,
                                    const fem_moduli *restrict moduli)
{
    (void)law;
    fem_lanes_mat3 rotation = fem_lanes_polar_rotation(gradient);
    fem_lanes_mat3 unrotated = fem_lanes_mat_mul(&rotation, true, gradient, false); /* R^T F - I */
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        unrotated.at[e / 3][e % 3] += gradient->at[e / 3][e % 3] + rotation.at[e % 3][e / 3];
    fem_lanes_mat3 local = fem_hooke(energy, &unrotated, NULL, moduli);
    *stress = fem_lanes_push_forward(&rotation, &local);
}
