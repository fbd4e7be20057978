/* A coarse space on a web: each node follows up to four patches, smoothly. On a grid that is
 * bilinear interpolation between every third node. Its matrices are scalar, and are stored by rows
 * from the first entry that is not zero to the diagonal. */
#ifndef FEMSTEP_CLOTH_PATCHWORK_H
#define FEMSTEP_CLOTH_PATCHWORK_H

#include "base/lanes.h"
#include "material/web.h"

typedef struct {
    float weights[4]; /* they add up to 1; one that is not used is 0 */
    uint32_t patches[4];
} fem_stitching;

typedef struct {
    size_t size;
    fem_stitching *nodes;
    uint32_t *firsts; /* each row's first column */
    size_t *origins;  /* entry (a, b) is at origins[a] + b */
    size_t value_count;
    float *factor;    /* Cholesky's, with the inverse on the diagonal */
    fem_quad *vector; /* by patch */
} fem_patchwork;

void fem_patchwork_init(fem_patchwork *patchwork, const fem_web *web, fem_pool *pool);

/* Adds a spring between two nodes, or from `a` to the ground if `b` is FEM_NONE. */
void fem_patchwork_add(const fem_patchwork *patchwork, double *values, uint32_t a, uint32_t b,
                       double stiffness);

/* Overwrites `values`. */
typedef void fem_patchwork_function(const fem_patchwork *patchwork, double *values);
FEM_DECLARE_VARIANTS(fem_patchwork_function, fem_patchwork_factor);

/* Solves `vector` in place. */
typedef void fem_patchwork_solver(const fem_patchwork *patchwork);
FEM_DECLARE_VARIANTS(fem_patchwork_solver, fem_patchwork_solve);

#endif
