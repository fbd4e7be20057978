/* The approximate inverse H of a stage's matrix K + c M: a damped inverse of its diagonal blocks,
 * plus an exact solve in the coarse space.
 *
 * Both are built for the rest shape and warped: the gradient on each cluster is turned back by the
 * cluster's rotation, and the result is turned forward again. */
#ifndef FEMSTEP_SOLVERS_PRECONDITION_H
#define FEMSTEP_SOLVERS_PRECONDITION_H

#include "solvers/coarse.h"

/* The stiffness with which a pin or a contact holds one node, in the piece's axes [N/m]. */
typedef struct {
    uint32_t node;
    fem_mat3 fine;   /* against the node moving alone */
    fem_mat3 smooth; /* against its whole neighbourhood moving */
} fem_tie;

typedef FEM_LIST(fem_tie) fem_ties;

typedef struct {
    fem_float4_mat3 *smoother; /* for each node, in rest axes [m/N] */
    double smoother_inertia;   /* the c that it was made for */
    fem_indices tied;          /* nodes whose smoother holds a tie */
    uint32_t *tie_numbers;     /* for each node: scratch for whoever collects the ties */

    fem_float4_mat3 *rotations; /* for each cluster */
    double factored_inertia;    /* the c in the coarse factor; 0 before there is one */
    fem_mat3 *factored_ties;    /* the ties in it, summed at each coarse node */
    float *vector;              /* of the coarse space */
} fem_preconditioner;

void fem_preconditioner_init(fem_preconditioner *inverse, const fem_coarse *coarse,
                             size_t node_count, fem_pool *pool);

/* Finds the clusters' rotations at these displacements. */
typedef void fem_warp_function(fem_preconditioner *inverse, const fem_coarse *coarse,
                               const fem_elements *elements, const fem_float4 *displacements);
FEM_DECLARE_VARIANTS(fem_warp_function, fem_preconditioner_warp);

/* Brings it up to date with `inertia` (c) and the ties, of which a node has at most one. The
 * coarse matrix is factored again only if these have changed much; returns whether it was. */
bool fem_preconditioner_update(fem_preconditioner *inverse, fem_coarse *coarse,
                               const fem_elements *elements, const float *masses, size_t node_count,
                               double inertia, const fem_ties *ties);

#endif
