/* Ogden's rubber (1972), with the principal stretches s_i, J = det F and the bulk modulus K:
 *
 *   energy = sum of (2 mu_p / a_p^2) (sum of (s_i / J^(1/3))^a_p - 3) + K (J - 1)^2 / 2
 *
 * mu_p is a share of mu, and a_p its exponent. In the first sum a stretch counts by its size, and
 * as at least LEAST_STRETCH, so that a flat or inverted element has a finite stress. */
#include "mechanics/lanes_math.h"
#include "mechanics/volumetric.h"

static const float LEAST_STRETCH = 0.03F;

static double shear_energy(const fem_law *law, const fem_lanes logs[3], size_t lane)
{
    double sum = 0;
    for (size_t i = 0; i < 3 * law->term_count; i++) {
        double exponent = law->exponents[i / 3], x = fem_min(exponent * logs[i % 3][lane], 30);
        sum += 2 * law->shares[i / 3] / (exponent * exponent) * (expm1(x) - x);
    }
    return sum;
}

void FEM_VARIANT(fem_law_ogden)(const fem_law *law, fem_lanes_mat3 *restrict stress,
                                fem_lanes *restrict energy, const fem_lanes_mat3 *restrict gradient,
                                const fem_moduli *restrict moduli)
{
    fem_finite_strain strain = fem_finite_strain_of(gradient);
    fem_lanes_mat3 axes = fem_lanes_diagonalise(&strain.c), scaled;
    fem_lanes squares[3], logs[3], kirchhoff[3] = {{0}}; /* the first less 1 */
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        squares[i] =
            fem_lanes_max(strain.c.at[i][i], fem_lanes_all(LEAST_STRETCH * LEAST_STRETCH - 1));
        logs[i] = 0.5F * fem_lanes_log1p(squares[i]);
    }
    fem_lanes mean = (logs[0] + logs[1] + logs[2]) * (1.0F / 3);
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        logs[i] -= mean;
        for (size_t p = 0; p < law->term_count; p++)
            kirchhoff[i] += 2 * law->shares[p] / law->exponents[p] *
                            fem_lanes_expm1(law->exponents[p] * logs[i]);
    }
    mean = (kirchhoff[0] + kirchhoff[1] + kirchhoff[2]) * (1.0F / 3);
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        fem_lanes principal = moduli->mu * (kirchhoff[i] - mean) / (1 + squares[i]);
        FEM_UNROLL
        for (int k = 0; k < 3; k++)
            scaled.at[k][i] = principal * axes.at[k][i];
    }
    fem_lanes_mat3 second = fem_lanes_mat_mul(&scaled, false, &axes, true);
    *stress = fem_lanes_push_forward(gradient, &second);
    fem_lanes stored, tension = fem_volumetric_tension(&stored, strain.j, moduli);
    fem_add_near_identity(stress, tension, &strain.cofactor);
    for (size_t lane = 0; lane < FEM_LANES && energy; lane++)
        (*energy)[lane] = stored[lane] + moduli->mu[lane] * (float)shear_energy(law, logs, lane);
}
