/* Mooney-Rivlin rubber, with the invariants I1 and I2 of F^T F and the bulk modulus K:
 *
 *   energy = C10 (g I1 - 3) + C01 (g^2 I2 - 3) + K (J - 1)^2 / 2,   g = J^(-2/3),   J = det F
 *
 * 2 C10 and 2 C01 are the law's two shares of mu. Below a volume ratio of LEAST_VOLUME, g goes on
 * along its tangent, so that a flat or inverted element has a finite stress. */
#include "mechanics/lanes_math.h"
#include "mechanics/volumetric.h"

static const float LEAST_VOLUME = 0.5F;

/* Over mu. Its terms cancel to first order, which takes double precision. */
static double shear_energy(const fem_law *law, fem_mat3 h)
{
    fem_mat3 c = fem_mat_add_scaled(fem_mat_add_scaled(h, 1, fem_mat_transpose(h)), 1,
                                    fem_mat_mul(fem_mat_transpose(h), h));
    double j = fem_mat_trace(h) + fem_mat_trace(fem_mat_cofactor(h)) + fem_mat_det(h);
    double kept = fem_max(j, LEAST_VOLUME - 1), excess = expm1(-2 * log1p(kept) / 3); /* g - 1 */
    excess -= (1 + excess) * 2 / 3 * (j - kept) / LEAST_VOLUME;
    double s = fem_mat_trace(c), t = 2 * s + fem_mat_trace(fem_mat_cofactor(c));
    return law->shares[0] * (s + excess * (3 + s)) / 2 +
           law->shares[1] * (t + excess * (2 + excess) * (3 + t)) / 2;
}

void FEM_VARIANT(fem_law_mooney_rivlin)(const fem_law *law, fem_lanes_mat3 *restrict stress,
                                        fem_lanes *restrict energy,
                                        const fem_lanes_mat3 *restrict gradient,
                                        const fem_moduli *restrict moduli)
{
    const fem_lanes_mat3 *h = gradient;
    fem_finite_strain strain = fem_finite_strain_of(h);
    const fem_lanes_mat3 *c = &strain.c;
    fem_lanes s = fem_lanes_mat_trace(c); /* I1 - 3, and then I2 - 3 */
    fem_lanes t = 2 * s + 0.5F * (s * s - fem_lanes_mat_dot(c, c));

    /* With q = -(3/2) g' / g, which is 1 / J unless it is crushed, and r = 1 - q. */
    fem_lanes kept = fem_lanes_max(strain.j, fem_lanes_all(LEAST_VOLUME - 1));
    fem_lanes beyond = (kept - strain.j) * (2 / (3 * LEAST_VOLUME));
    fem_lanes g = (1 + fem_lanes_expm1(fem_lanes_log1p(kept) * (-2.0F / 3))) * (1 + beyond);
    fem_lanes q = 1 / ((1 + kept) * (1 + beyond)), r = q * (kept + beyond * (1 + kept));
    fem_lanes first = law->shares[0] * moduli->mu * g, second = law->shares[1] * moduli->mu * g * g;

    /* P = first (F - q I1 cof F / 3) + second (I1 F - F C - 2 q I2 cof F / 3) + tension cof F */
    fem_lanes_mat3 pulled = fem_lanes_push_forward(h, c);
    FEM_UNROLL
    for (int e = 0; e < 9; e++) {
        int a = e / 3, b = e % 3;
        stress->at[a][b] = fem_mad(first + 2 * second, h->at[a][b] - strain.cofactor.at[a][b],
                                   -second * pulled.at[a][b]);
    }
    fem_lanes stored, tension = fem_volumetric_tension(&stored, strain.j, moduli);
    fem_add_near_identity(stress, second * s, h);
    fem_add_near_identity(
        stress, tension + first * (r - q * s * (1.0F / 3)) + 2 * second * (r - q * t * (1.0F / 3)),
        &strain.cofactor);
    for (size_t lane = 0; lane < FEM_LANES && energy; lane++)
        (*energy)[lane] =
            stored[lane] + moduli->mu[lane] * (float)shear_energy(law, fem_lanes_mat_get(h, lane));
}
