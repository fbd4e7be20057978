/* Extended position-based dynamics (Macklin, Mueller and Chentanez, 2016).
 *
 * A tet is six constraints: the entries of its stretch U, where F = R U. Their multipliers are a
 * stress T, and their compliance is Hooke's, C^-1. A visit solves for all six at once, with w the
 * nodes' inverse inertia and g the gradients of their weights:
 *
 *   C^-1 dT + sym(dT A) = C^-1 (R^T P(F) - T),   A = sum of w g g^T,   move = -w R dT g
 *
 * so that, for any law, T ends as the law's own stress. */
#ifndef FEMSTEP_SOLVERS_XPBD_H
#define FEMSTEP_SOLVERS_XPBD_H

#include "solvers/tets.h"

/* Of eight tets: xx, yy, zz, yz, xz, xy, times the volume [J]. */
typedef struct {
    fem_lanes at[6];
} fem_multipliers;

typedef struct {
    const fem_law *law;
    const fem_tet *tets;
    fem_float4 *z;
    float *yields;                /* w [m/N] */
    const fem_float4_mat3 **free; /* a pinned node's projection, or NULL */
} fem_constraints;

/* No two of the picked tets may share a node. */
typedef void fem_constraint_function(const fem_constraints *constraints, const fem_pick *pick,
                                     fem_multipliers *multipliers);
FEM_DECLARE_VARIANTS(fem_constraint_function, fem_constraints_project);

/* Sets the multipliers to the law's stress, and moves nothing. */
FEM_DECLARE_VARIANTS(fem_constraint_function, fem_constraints_load);

#endif
