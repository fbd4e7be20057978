/* St Venant-Kirchhoff: Hooke's law on the Green strain (F^T F - I) / 2, and P = F S.
 *
 * That alone softens below a stretch of 0.58, and has no energy in a reflection. So with F = R U,
 * where det R = +1 and an inverted element has one negative stretch, each principal stretch s below
 * CRUSHED adds the stress
 *
 *   -(2 mu + |lambda|) (CRUSHED - s)^2
 *
 * along its axis. The energy stays twice differentiable, and is unchanged above CRUSHED. The
 * penalty is just enough to keep the stress monotonic: a tangled mesh recovers only if elements can
 * pass through zero volume. */
#include "mechanics/lanes_math.h"
#include "mechanics/law.h"
#include "mechanics/polar.h"

static const float CRUSHED = 0.6F;

FEM_INLINE fem_lanes determinant(const fem_lanes_mat3 *m)
{
    fem_lanes_mat3 cofactor = fem_lanes_mat_cofactor(m);
    return m->at[0][0] * cofactor.at[0][0] + m->at[0][1] * cofactor.at[0][1] +
           m->at[0][2] * cofactor.at[0][2];
}

/* Whether some det F is negative, or some F^T F - CRUSHED^2 I is not positive definite. */
FEM_INLINE bool any_crushed(const fem_lanes_mat3 *h, const fem_lanes_mat3 *quadratic)
{
    if (!fem_lanes_any(
            FEM_COMPARE(fem_lanes_mat_trace(quadratic), >, (1 - CRUSHED) * (1 - CRUSHED))))
        return false;
    fem_lanes_mat3 f = *h, m;
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        m.at[e / 3][e % 3] =
            h->at[e / 3][e % 3] + h->at[e % 3][e / 3] + quadratic->at[e / 3][e % 3];
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        f.at[i][i] += 1;
        m.at[i][i] += 1 - CRUSHED * CRUSHED;
    }
    return fem_lanes_any(FEM_COMPARE(m.at[0][0], <=, 0) |
                         FEM_COMPARE(m.at[0][0] * m.at[1][1], <=, m.at[0][1] * m.at[0][1]) |
                         FEM_COMPARE(determinant(&m), <=, 0) | FEM_COMPARE(determinant(&f), <=, 0));
}

static void compression_penalty(fem_lanes_mat3 *stress, fem_lanes *energy, const fem_lanes_mat3 *h,
                                const fem_moduli *moduli)
{
    fem_lanes_mat3 f = *h, rotation = fem_lanes_polar_rotation(h);
    for (int i = 0; i < 3; i++) {
        f.at[i][i] += 1;
        rotation.at[i][i] += 1;
    }
    fem_lanes_mat3 stretch = fem_lanes_mat_mul(&rotation, true, &f, false);
    fem_lanes_mat3 axes = fem_lanes_diagonalise(&stretch);
    fem_lanes scale = 2 * moduli->mu + fem_lanes_max(moduli->lambda, -moduli->lambda);
    fem_lanes_mat3 rotated = fem_lanes_mat_mul(&rotation, false, &axes, false);
    for (int k = 0; k < 3; k++) {
        fem_lanes lack = fem_lanes_max(CRUSHED - stretch.at[k][k], fem_lanes_all(0));
        fem_lanes push = scale * lack * lack;
        for (int e = 0; e < 9; e++)
            stress->at[e / 3][e % 3] -= push * rotated.at[e / 3][k] * axes.at[e % 3][k];
        if (energy)
            *energy += push * lack / 3;
    }
}

void FEM_VARIANT(fem_law_stvk)(const fem_law *law, fem_lanes_mat3 *restrict stress,
                               fem_lanes *restrict energy, const fem_lanes_mat3 *restrict gradient,
                               const fem_moduli *restrict moduli)
{
    (void)law;
    fem_lanes_mat3 quadratic = fem_lanes_mat_mul(gradient, true, gradient, false);
    fem_lanes_mat3 second = fem_hooke(energy, gradient, &quadratic, moduli);
    *stress = fem_lanes_push_forward(gradient, &second);
    if (any_crushed(gradient, &quadratic))
        compression_penalty(stress, energy, gradient, moduli);
}
