/* The rotation in a deformation gradient, eight at a time and with no starting guess. */
#ifndef FEM_MECHANICS_POLAR_H
#define FEM_MECHANICS_POLAR_H

#include "base/lanes.h"

enum { FEM_MAX_SQUARINGS = 14 };

/* One more squaring after this leaves an error in the quaternion below a float's resolution. */
static const float FEM_NEARLY_RANK_ONE = 0.9995F;

/* tr(R^T F) is a quadratic form in R's quaternion (Horn, 1987). This is its matrix, shifted so
 * that the wanted eigenvalue is the largest in size; for a rotation the others are then 0. */
FEM_INLINE void fem_polar_form(fem_lanes form[4][4], const fem_lanes_mat3 *h)
{
    fem_lanes trace = fem_lanes_mat_trace(h);
    fem_lanes mean_square = 1 + (trace + trace + fem_lanes_mat_dot(h, h)) / 3;
    fem_lanes shift = fem_lanes_sqrt(fem_lanes_max(mean_square, fem_lanes_all(1e-6F)));
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        form[i][i] = 2 * h->at[i][i] - trace + (shift - 1);
        form[i][j] = form[j][i] = h->at[i][j] + h->at[j][i];
        form[i][3] = form[3][i] = h->at[k][j] - h->at[j][k];
    }
    form[3][3] = 3 + trace + shift;
}

/* Squares the form and scales it. Returns whether any lane was still far from rank one. */
FEM_INLINE bool fem_polar_square(fem_lanes form[4][4])
{
    fem_lanes trace = form[0][0] + form[1][1] + form[2][2] + form[3][3], squared[4][4];
    fem_lanes scale = 1 / (trace * trace);
    FEM_UNROLL
    for (int e = 0; e < 16; e++) {
        int i = e / 4, j = e % 4;
        if (j >= i)
            squared[i][j] =
                scale * fem_mad(form[i][0], form[j][0],
                                fem_mad(form[i][1], form[j][1],
                                        fem_mad(form[i][2], form[j][2], form[i][3] * form[j][3])));
    }
    FEM_UNROLL
    for (int e = 0; e < 16; e++)
        form[e / 4][e % 4] = e % 4 >= e / 4 ? squared[e / 4][e % 4] : squared[e % 4][e / 4];
    return fem_lanes_any(
        FEM_COMPARE(form[0][0] + form[1][1] + form[2][2] + form[3][3], <, FEM_NEARLY_RANK_ONE));
}

/* R - I, for the rotation R (det = +1) nearest to I + H, flat or inverted too. A small rotation
 * keeps its relative precision. */
FEM_INLINE fem_lanes_mat3 fem_lanes_polar_rotation(const fem_lanes_mat3 *h)
{
    fem_lanes form[4][4];
    fem_polar_form(form, h);
    fem_polar_square(form); /* so that no eigenvalue is negative, as the test for rank one needs */
    for (int round = 0; round < FEM_MAX_SQUARINGS && fem_polar_square(form); round++)
        continue;

    fem_lanes q[4] = {form[3][0], form[3][1], form[3][2], form[3][3]}, largest = form[3][3];
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        fem_lane_mask better = FEM_COMPARE(form[i][i], >, largest);
        largest = fem_lanes_select(better, form[i][i], largest);
        FEM_UNROLL
        for (int j = 0; j < 4; j++)
            q[j] = fem_lanes_select(better, form[i][j], q[j]);
    }
    fem_lanes scale = 2 / (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    fem_lanes_mat3 rotation;
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        rotation.at[i][i] = -scale * (q[j] * q[j] + q[k] * q[k]);
        rotation.at[i][j] = scale * (q[i] * q[j] - q[3] * q[k]);
        rotation.at[j][i] = scale * (q[i] * q[j] + q[3] * q[k]);
    }
    return rotation;
}

#endif
