/* A coarse space on a web: each node follows up to four patches, smoothly. On a grid that is
 * bilinear interpolation between every third node. Its matrices are scalar, and are stored in
 * panels of eight rows, column by column, from the first block of 8 x 8 that is not zero to the
 * diagonal. */
#ifndef SIM_SOLVE_CLOTH_AGGREGATES_H
#define SIM_SOLVE_CLOTH_AGGREGATES_H

#include "base/lanes.h"
#include "mechanics/spring_network.h"

typedef struct {
    float weights[4]; /* they add up to 1; one that is not used is 0 */
    uint32_t patches[4];
} sim_aggregate_weights;

typedef struct {
    size_t first;  /* column; a multiple of 8 */
    size_t origin; /* its column b is the matrix's (origin + b)th */
} sim_panel;

typedef struct {
    fem_lanes at[4];
} sim_patch_lanes;

typedef struct {
    size_t size, panel_count;
    sim_aggregate_weights *nodes;
    sim_panel *panels;
    size_t value_count;
    fem_lanes *factor;      /* Cholesky's, with the blocks on the diagonal inverted */
    fem_lanes *transposed;  /* the same, with each block transposed */
    fem_float4 *vector;     /* by patch, and 0 from there to the end of the last panel */
    sim_patch_lanes *lanes; /* by panel, for the solve */
} sim_aggregates;

void sim_aggregates_init(sim_aggregates *patchwork, const fem_spring_network *web, fem_pool *pool);

/* Each adds a spring: from a node to the ground, or between two nodes. */
void sim_aggregates_ground(const sim_aggregates *patchwork, double *values, uint32_t node,
                           double stiffness);
void sim_aggregates_add(const sim_aggregates *patchwork, double *values, uint32_t a, uint32_t b,
                        double stiffness);

/* Overwrites `values`, which are aligned as a pool's. */
typedef void sim_aggregates_function(const sim_aggregates *patchwork, double *values);
FEM_DECLARE_VARIANTS(sim_aggregates_function, sim_aggregates_factor);

/* Solves `vector` in place. */
typedef void sim_aggregates_solver(const sim_aggregates *patchwork);
FEM_DECLARE_VARIANTS(sim_aggregates_solver, sim_aggregates_solve);

#endif
