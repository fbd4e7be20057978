/* Logarithms, exponentials and eigenvalues, eight at a time. Small arguments keep their relative
 * precision, as small strains must. */
#ifndef FEM_MECHANICS_LANES_MATH_H
#define FEM_MECHANICS_LANES_MATH_H

#include "base/lanes.h"

/* log(1 + x), for x above -1. With 1 + x = 2^k m, it is k log 2 + 2 atanh((m - 1) / (m + 1)). */
FEM_INLINE fem_lanes fem_lanes_log1p(fem_lanes x)
{
    const int32_t root_of_half = 0x3f3504f3;
    fem_lane_mask bits = (fem_lane_mask)(1 + x), k = (bits - root_of_half) >> 23;
    fem_lanes above =
        fem_lanes_select(FEM_COMPARE(k, ==, 0), x, (fem_lanes)(bits - k * (1 << 23)) - 1);
    fem_lanes s = above / (above + 2), series = fem_lanes_all(1.0F / 9);
    FEM_UNROLL
    for (int power = 7; power > 0; power -= 2)
        series = fem_mad(series, s * s, fem_lanes_all(1 / (float)power));
    return fem_mad(__builtin_convertvector(k, fem_lanes), fem_lanes_all(0.69314718F),
                   2 * s * series);
}

/* exp(x) - 1, with x limited to 30 in size. */
FEM_INLINE fem_lanes fem_lanes_expm1(fem_lanes x)
{
    const float rounder = 0x1.8p23F;
    x = fem_lanes_min(fem_lanes_max(x, fem_lanes_all(-30)), fem_lanes_all(30));
    fem_lanes k = (x * 1.44269504F + rounder) - rounder;
    fem_lanes r = (x - k * 0.693359375F) + k * 2.12194440e-4F, series = fem_lanes_all(1);
    FEM_UNROLL
    for (int term = 7; term > 1; term--)
        series = fem_mad(series, r * (1 / (float)term), fem_lanes_all(1));
    fem_lanes scale = (fem_lanes)((__builtin_convertvector(k, fem_lane_mask) + 127) << 23);
    return fem_mad(scale, r * series, scale - 1);
}

/* A Jacobi rotation that zeroes entry (p, q) of a symmetric matrix, accumulated in `axes`. */
FEM_INLINE void fem_lanes_jacobi_rotate(fem_lanes_mat3 *m, fem_lanes_mat3 *axes, int p, int q)
{
    int r = 3 - p - q;
    fem_lanes off = m->at[p][q], half = 0.5F * (m->at[q][q] - m->at[p][p]);
    fem_lanes root = fem_lanes_sqrt(half * half + off * off + 1e-30F);
    fem_lanes tangent = off / (half + fem_lanes_select(FEM_COMPARE(half, <, 0), -root, root));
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

/* Leaves the eigenvalues of a symmetric matrix on its diagonal. Returns its eigenvectors, as
 * columns. */
FEM_INLINE fem_lanes_mat3 fem_lanes_diagonalise(fem_lanes_mat3 *m)
{
    enum { SWEEPS = 4 }; /* which reach a float's resolution */
    fem_lanes_mat3 axes = {0};
    for (int i = 0; i < 3; i++)
        axes.at[i][i] += 1;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        fem_lanes_jacobi_rotate(m, &axes, 0, 1);
        fem_lanes_jacobi_rotate(m, &axes, 0, 2);
        fem_lanes_jacobi_rotate(m, &axes, 1, 2);
    }
    return axes;
}

#endif
