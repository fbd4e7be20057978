/* A piece's coarse space: trilinear functions on the body's lattice, and their matrices P^T K P
 * and P^T M P.
 *
 * The nodes that are connected within one lattice cell form a cluster. Clusters share a coarse
 * node only where a tet joins them, so two ears, or the two sides of a crack, move separately. */
#ifndef FEMSTEP_SOLVERS_COARSE_H
#define FEMSTEP_SOLVERS_COARSE_H

#include "elasticity/elements.h"
#include "mechanics/coarse_grid.h"
#include "solvers/skyline.h"

enum { FEM_CLUSTER_SAMPLES = 4 };

typedef struct {
    uint32_t first_node, node_count;
    /* Corner c is at x + 2 y + 4 z. One on which no node depends is the spare, number `size`. */
    uint32_t corners[8];
    uint32_t samples[FEM_CLUSTER_SAMPLES]; /* tets whose mean rotation stands for the cluster's */
} fem_cluster;

typedef struct {
    size_t cluster_count;
    fem_cluster *clusters;
    uint32_t *node_clusters;
    fem_float4 *across; /* where each node is in its cell, from 0 to 1 */

    size_t size; /* coarse nodes */
    fem_skyline skyline;
    double *stiffness; /* the skyline's values [N/m] */
    double *masses;    /* one for each three of those: see fem_coarse_mass_at [kg] */
} fem_coarse;

/* Finds the clusters and coarse nodes of a piece whose nodes come in the lattice's order, then
 * renumbers `nodes` and the elements' corners so that each cluster is a run of nodes. */
void fem_coarse_arrange(fem_coarse *coarse, uint32_t *nodes, size_t node_count,
                        fem_elements *elements, const fem_mesh *mesh,
                        const fem_coarse_grid *coarse_grid, fem_pool *pool);

/* Takes the fullest tet at each of a few nodes spread through each cluster. The elements must be
 * in their final order. */
void fem_coarse_choose_samples(fem_coarse *coarse, size_t node_count, const fem_elements *elements,
                               const fem_mesh *mesh);

/* Assembles both matrices. */
typedef void fem_coarse_function(fem_coarse *coarse, const fem_elements *elements,
                                 const float *node_masses, const fem_mesh *mesh,
                                 const fem_materials *materials);
FEM_DECLARE_VARIANTS(fem_coarse_function, fem_coarse_assemble);

static inline size_t fem_coarse_mass_at(const fem_coarse *coarse, size_t a, size_t b)
{
    const fem_skyline_row *row = &coarse->skyline.rows[a];
    return row->start / 3 + b - row->first;
}

/* A node's weight for each corner of its cluster. In double precision they add up to 1 closely
 * enough that the coarse stiffness does not resist rigid motion. */
static inline void fem_coarse_weights(double weights[8], fem_float4 across)
{
    const double x[2] = {1.0 - across[0], across[0]}, y[2] = {1.0 - across[1], across[1]},
                 z[2] = {1.0 - across[2], across[2]};
    FEM_UNROLL
    for (int c = 0; c < 8; c++)
        weights[c] = x[c & 1] * y[c >> 1 & 1] * z[c >> 2];
}

#endif
