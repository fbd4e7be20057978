/* St Venant-Kirchhoff: Hooke's law on the Green strain (F^T F - I) / 2, and P = F S. */
#include "material/law.h"

void FEM_VARIANT(fem_law_stvk)(fem_lanes_mat3 *restrict stress, fem_lanes *restrict energy,
                               const fem_lanes_mat3 *restrict gradient,
                               const fem_moduli *restrict moduli)
{
    fem_lanes_mat3 quadratic = fem_lanes_mat_mul(gradient, true, gradient, false);
    fem_lanes_mat3 second = fem_hooke(energy, gradient, &quadratic, moduli);
    *stress = fem_lanes_mat_push(gradient, &second);
}
