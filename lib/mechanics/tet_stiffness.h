/* The stiffness matrix of one linear or quadratic tet. */
#ifndef FEM_MECHANICS_TET_STIFFNESS_H
#define FEM_MECHANICS_TET_STIFFNESS_H

#include "base/lanes.h"
#include "body/materials.h"
#include "body/quadratic.h"

/* Entry (3 a + i, 3 b + j) is at[3 a + i][3 b + j]. Only the blocks with b <= a are set. */
typedef struct {
    _Alignas(32) double at[3 * FEM_TET_NODES][3 * FEM_TET_NODES + 2];
} fem_tet_matrix;

typedef struct {
    int node_count, point_count;
    const fem_tet_point *points;
    double mu, lambda;               /* [Pa] */
    double kappa;                    /* on the change of the whole tet's volume [Pa] */
    double fibre_modulus;            /* [Pa] */
    fem_vec3 fibres[FEM_TET_POINTS]; /* their direction at each point */
} fem_tet_terms;

/* With the volumes V and gradients g of the points, and G the sum of V g:
 *
 *   K_ab = sum of V (lambda g_a g_b^T + mu g_b g_a^T + mu (g_a . g_b) I)
 *          + kappa G_a G_b^T / sum of V
 *
 * Fibres along f add V E (g_a . f) (g_b . f) f f^T. */
typedef void fem_tet_stiffness_function(fem_tet_matrix *matrix, const fem_tet_terms *terms);
FEM_DECLARE_VARIANTS(fem_tet_stiffness_function, fem_tet_stiffness);

static inline fem_mat3 fem_tet_block(const fem_tet_matrix *matrix, int a, int b)
{
    fem_mat3 block;
    for (int e = 0; e < 9; e++)
        block.row[e / 3].at[e % 3] = b <= a ? matrix->at[3 * a + e / 3][3 * b + e % 3]
                                            : matrix->at[3 * b + e % 3][3 * a + e / 3];
    return block;
}

#endif
