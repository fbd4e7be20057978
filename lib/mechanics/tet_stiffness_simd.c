#include "mechanics/tet_stiffness.h"

#include <string.h>

enum { CHUNKS = (3 * FEM_TET_NODES + 2) / 4 };

static void add_fibres(fem_tet_matrix *matrix, const fem_tet_terms *terms)
{
    for (int q = 0; q < terms->point_count; q++) {
        const fem_tet_point *point = &terms->points[q];
        double pulls[3 * FEM_TET_NODES] = {0};
        for (int i = 0; i < 3 * terms->node_count; i++)
            pulls[i] =
                fem_dot(point->gradients[i / 3], terms->fibres[q]) * terms->fibres[q].at[i % 3];
        for (int i = 0; i < 3 * terms->node_count; i++)
            for (int j = 0; j < i / 3 * 3 + 3; j++)
                matrix->at[i][j] += point->volume * terms->fibre_modulus * pulls[i] * pulls[j];
    }
}

void FEM_VARIANT(fem_tet_stiffness)(fem_tet_matrix *matrix, const fem_tet_terms *terms)
{
    fem_double4 gradients[FEM_TET_POINTS][CHUNKS] = {{{0}}}, sums[CHUNKS] = {{0}};
    double volume = 0;
    size_t rows = 3 * (size_t)terms->node_count;
    for (int q = 0; q < terms->point_count; q++) {
        memcpy(gradients[q], terms->points[q].gradients, rows * sizeof(double));
        volume += terms->points[q].volume;
        for (size_t k = 0; k < CHUNKS; k++)
            sums[k] += terms->points[q].volume * gradients[q][k];
    }
    for (size_t row = 0; row < rows; row++) {
        double weights[FEM_TET_POINTS] = {0};
        for (int q = 0; q < terms->point_count; q++)
            weights[q] = terms->points[q].volume * gradients[q][row / 4][row % 4];
        for (size_t k = 0; 4 * k < row / 3 * 3 + 3; k++)
            ((fem_double4 *)matrix->at[row])[k] =
                (weights[0] * gradients[0][k] + weights[1] * gradients[1][k]) +
                (weights[2] * gradients[2][k] + weights[3] * gradients[3][k]);
    }
    const double *whole = (const double *)sums;
    for (size_t a = 0; a < rows; a += 3)
        for (size_t b = 0; b <= a; b += 3) {
            double outer[9];
            FEM_UNROLL
            for (size_t e = 0; e < 9; e++)
                outer[e] = matrix->at[a + e / 3][b + e % 3];
            double trace = outer[0] + outer[4] + outer[8];
            FEM_UNROLL
            for (size_t e = 0; e < 9; e++)
                matrix->at[a + e / 3][b + e % 3] =
                    terms->lambda * outer[e] +
                    terms->mu * (outer[e % 3 * 3 + e / 3] + (e % 4 ? 0 : trace)) +
                    terms->kappa / volume * whole[a + e / 3] * whole[b + e % 3];
        }
    if (terms->fibre_modulus > 0)
        add_fibres(matrix, terms);
}
