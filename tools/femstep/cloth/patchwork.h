/* A coarse space on a web: each node follows up to four patches, smoothly. On a grid that is
 * bilinear interpolation between every third node. Its matrices are scalar, and are stored in
 * panels of eight rows, column by column, from the first block of 8 x 8 that is not zero to the
 * diagonal. */
#ifndef FEMSTEP_CLOTH_PATCHWORK_H
#define FEMSTEP_CLOTH_PATCHWORK_H

#include "base/lanes.h"
#include "mechanics/spring_network.h"

typedef struct {
    float weights[4]; /* they add up to 1; one that is not used is 0 */
    uint32_t patches[4];
} fem_stitching;

typedef struct {
    size_t first;  /* column; a multiple of 8 */
    size_t origin; /* its column b is the matrix's (origin + b)th */
} fem_panel;

typedef struct {
    fem_lanes at[4];
} fem_patch_lanes;

typedef struct {
    size_t size, panel_count;
    fem_stitching *nodes;
    fem_panel *panels;
    size_t value_count;
    fem_lanes *factor;      /* Cholesky's, with the blocks on the diagonal inverted */
    fem_lanes *transposed;  /* the same, with each block transposed */
    fem_float4 *vector;     /* by patch, and 0 from there to the end of the last panel */
    fem_patch_lanes *lanes; /* by panel, for the solve */
} fem_patchwork;

void fem_patchwork_init(fem_patchwork *patchwork, const fem_spring_network *web, fem_pool *pool);

/* Each adds a spring: from a node to the ground, or between two nodes. */
void fem_patchwork_ground(const fem_patchwork *patchwork, double *values, uint32_t node,
                          double stiffness);
void fem_patchwork_add(const fem_patchwork *patchwork, double *values, uint32_t a, uint32_t b,
                       double stiffness);

/* Overwrites `values`, which are aligned as a pool's. */
typedef void fem_patchwork_function(const fem_patchwork *patchwork, double *values);
FEM_DECLARE_VARIANTS(fem_patchwork_function, fem_patchwork_factor);

/* Solves `vector` in place. */
typedef void fem_patchwork_solver(const fem_patchwork *patchwork);
FEM_DECLARE_VARIANTS(fem_patchwork_solver, fem_patchwork_solve);

#endif
