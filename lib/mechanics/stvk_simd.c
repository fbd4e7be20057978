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
#include "mechanics/law.h"
#include "mechanics/polar.h"

static const float CRUSHED = 0.6F;

enum { SWEEPS = 4 }; /* of Jacobi's method, which then has reached a float's resolution */

FEM_INLINE fem_lanes determinant(const fem_lanes_mat3 *m)
{
    fem_lanes_mat3 cofactor = fem_lanes_mat_cofactor(m);
    return m->at[0][0] * cofactor.at[0][0] + m->at[0][1] * cofactor.at[0][1] +
           m->at[0][2] * cofactor.at[0][2];
}

/* Whether some det F is negative, or some F^T F - CRUSHED^2 I is not positive definite. */
FEM_INLINE bool any_crushed(const fem_lanes_mat3 *h, const fem_lanes_mat3 *quadratic)
{
    if (!fem_lanes_any(fem_lanes_mat_trace(quadratic) > (1 - CRUSHED) * (1 - CRUSHED)))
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
    return fem_lanes_any((m.at[0][0] <= 0) | (m.at[0][0] * m.at[1][1] <= m.at[0][1] * m.at[0][1]) |
                         (determinant(&m) <= 0) | (determinant(&f) <= 0));
}

/* A Jacobi rotation that zeroes entry (p, q) of a symmetric matrix, accumulated in `axes`. */
FEM_INLINE void jacobi_rotate(fem_lanes_mat3 *m, fem_lanes_mat3 *axes, int p, int q)
{
    int r = 3 - p - q;
    fem_lanes off = m->at[p][q], half = 0.5F * (m->at[q][q] - m->at[p][p]);
    fem_lanes root = fem_lanes_sqrt(half * half + off * off + 1e-30F);
    fem_lanes tangent = off / (half + fem_lanes_select(half < 0, -root, root));
    fem_lanes cosine = 1 / fem_lanes_sqrt(1 + tangent * tangent), sine = tangent * cosine;
    fem_lanes with_p = m->at[r][p], with_q = m->at[r][q];
    m->at[p][p] -= tangent * off;
    m->at[q][q] += tangent * off;
    m->at[p][q] = m->at[q][p] = fem_lanes_all(0);
    m->at[r][p] = m->at[p][r] = cosine * with_p - sine * with_q;
    m->at[r][q] = m->at[q][r] = sine * with_p + cosine * with_q;
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        fem_lanes a = axes->at[i][p], b = axes->at[i][q];
        axes->at[i][p] = cosine * a - sine * b;
        axes->at[i][q] = sine * a + cosine * b;
    }
}

static void compression_penalty(fem_lanes_mat3 *stress, fem_lanes *energy, const fem_lanes_mat3 *h,
                                const fem_moduli *moduli)
{
    fem_lanes_mat3 f = *h, rotation = fem_lanes_polar_rotation(h), axes = {0};
    for (int i = 0; i < 3; i++) {
        f.at[i][i] += 1;
        rotation.at[i][i] += 1;
        axes.at[i][i] += 1;
    }
    fem_lanes_mat3 stretch = fem_lanes_mat_mul(&rotation, true, &f, false);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        jacobi_rotate(&stretch, &axes, 0, 1);
        jacobi_rotate(&stretch, &axes, 0, 2);
        jacobi_rotate(&stretch, &axes, 1, 2);
    }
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

void FEM_VARIANT(fem_law_stvk)(fem_lanes_mat3 *restrict stress, fem_lanes *restrict energy,
                               const fem_lanes_mat3 *restrict gradient,
                               const fem_moduli *restrict moduli)
{
    fem_lanes_mat3 quadratic = fem_lanes_mat_mul(gradient, true, gradient, false);
    fem_lanes_mat3 second = fem_hooke(energy, gradient, &quadratic, moduli);
    *stress = fem_lanes_push_forward(gradient, &second);
    if (any_crushed(gradient, &quadratic))
        compression_penalty(stress, energy, gradient, moduli);
}
