/* A flex's coarse space: trilinear functions P on the coarse grid, with P^T K P and P^T M P.
 *
 * The nodes that are connected within one coarse grid cell form a cluster. Clusters share a coarse
 * node only where a tet joins them, so two ears, or the two sides of a crack, move separately. */
#ifndef SIM_ELEMENTS_COARSE_SPACE_H
#define SIM_ELEMENTS_COARSE_SPACE_H

#include "elements/tets.h"
#include "mechanics/coarse_grid.h"
#include "mechanics/sparse/cholesky.h"

enum { SIM_CLUSTER_SAMPLES = 4 };

typedef struct {
    uint32_t first_node, node_count;
    /* Corner c is at x + 2 y + 4 z. One on which no node depends has the dummy index `size`. */
    uint32_t corners[8];
    uint32_t samples[SIM_CLUSTER_SAMPLES]; /* their mean rotation is taken as the cluster's */
} sim_cluster;

/* One block of the stiffness of the tets in one cell of the grid [N/m]. */
typedef struct {
    fem_mat3 stiffness; /* by columns of the node with the lower rank, as the matrix has it */
    uint32_t index;     /* among the blocks of the matrix */
    uint32_t cluster;   /* whose rotation those tets have */
} sim_coarse_block;

typedef struct {
    size_t cluster_count;
    sim_cluster *clusters;
    uint32_t *node_clusters;
    fem_float4 *across; /* each node's coordinates in its cell, 0 to 1 */

    size_t size;         /* coarse nodes */
    fem_vec3 *places;    /* of those, in cells */
    fem_cholesky matrix; /* the stiffness at rest, with no factor [N/m] */
    double *masses;      /* by block of that [kg] */
    size_t block_count;  /* the terms of that matrix, from which it is made for a bent shape */
    sim_coarse_block *blocks;
    fem_pool pool; /* of the matrices, which are made while another thread uses the model's */
} sim_coarse_space;

/* Finds the clusters and coarse nodes of a piece whose nodes come in the coarse grid's order, then
 * renumbers `nodes` and the elements' corners so that each cluster is a run of nodes. */
void sim_coarse_arrange(sim_flex_model *model, const fem_mesh *mesh,
                        const fem_coarse_grid *coarse_grid);

/* Samples the tet with the highest fill at each of a few nodes spread through each cluster. The
 * elements must be in their final order. */
void sim_coarse_choose_samples(sim_flex_model *model, const fem_mesh *mesh);

/* Assembles both matrices. */
typedef void sim_coarse_function(sim_flex_model *model, const fem_mesh *mesh,
                                 const fem_materials *materials, const fem_coarse_grid *grid);
FEM_DECLARE_VARIANTS(sim_coarse_function, sim_coarse_assemble);

static inline size_t sim_coarse_block_index(const sim_coarse_space *coarse, size_t a, size_t b)
{
    return (size_t)(fem_cholesky_block(&coarse->matrix, a, b) - coarse->matrix.blocks) / 9;
}

/* A node's weight for each corner of its cluster. In double precision they add up to 1 closely
 * enough that the coarse stiffness does not resist rigid motion. */
static inline void sim_coarse_weights(double weights[8], fem_float4 across)
{
    const double x[2] = {1.0 - across[0], across[0]}, y[2] = {1.0 - across[1], across[1]},
                 z[2] = {1.0 - across[2], across[2]};
    FEM_UNROLL
    for (int c = 0; c < 8; c++)
        weights[c] = x[c & 1] * y[c >> 1 & 1] * z[c >> 2];
}

#endif
