/* The stiffness of a flex of tets as a sparse matrix, and the rotations that warp its factor. */
#ifndef SIM_SOLVE_TET_MATRIX_H
#define SIM_SOLVE_TET_MATRIX_H

#include "elements/flex.h"
#include "mechanics/sparse/cholesky.h"

/* The corners of the tets, which span the linear displacements. */
typedef struct {
    uint32_t (*parents)[2]; /* by node: the corners at the ends of its edge, or twice its own */
    uint32_t *nodes;        /* by corner */
    /* By tet, for each node: the gradient of its weight, summed over the points with their mu V. */
    fem_float4 (*slopes)[FEM_TET_NODES];
    float *weights; /* by corner: the inverse of the sum of mu V over its tets */
} sim_corner_space;

sim_corner_space sim_corner_space_new(const sim_flex_model *model, fem_pool *pool);

/* The rotation of the material round each corner at the displacements z. */
typedef void sim_corner_function(fem_float4_mat3 *rotations, const sim_corner_space *corners,
                                 const sim_flex_model *model, const fem_float4 *z);
FEM_DECLARE_VARIANTS(sim_corner_function, sim_corner_rotations);

/* The pattern over all nodes, or over the corners unless that is NULL. */
fem_cholesky sim_tet_matrix_pattern(const sim_flex_model *model, const sim_corner_space *corners,
                                    fem_pool *pool);

/* Adds the stiffness at rest, with each point turned as it is at z, unless that is NULL, and that
 * of the tension there. */
typedef void sim_tet_matrix_function(const fem_cholesky *matrix, const sim_flex_model *model,
                                     const sim_corner_space *corners, const fem_float4 *z);
FEM_DECLARE_VARIANTS(sim_tet_matrix_function, sim_tet_matrix_assemble);

#endif
