/* Extended position-based dynamics (Macklin, Mueller and Chentanez, 2016).
 *
 * A tet is six constraints: the entries of its stretch U, where F = R U. Their multipliers are a
 * stress T, and their compliance is Hooke's, C^-1. A projection solves for all six at once, with w
 * the nodes' inverse inertia and g the gradients of their weights:
 *
 *   C^-1 dT + sym(dT A) = C^-1 (R^T P(F) - T),   A = sum of w g g^T,   move = -w R dT g
 *
 * so that, for any law, T ends as the law's own stress. */
#ifndef SIM_SOLVE_STUDY_XPBD_H
#define SIM_SOLVE_STUDY_XPBD_H

#include "solve/study/tet_list.h"

/* Of eight tets: xx, yy, zz, yz, xz, xy, times the volume [J]. */
typedef struct {
    fem_lanes at[6];
} sim_multipliers;

typedef struct {
    const fem_law *law;
    const sim_tet *tets;
    fem_float4 *z;
    float *inverse_masses;        /* w [m/N] */
    const fem_float4_mat3 **free; /* a pinned node's projection, or NULL */
} sim_xpbd;

/* No two of the selected tets may share a node. */
typedef void sim_xpbd_function(sim_xpbd *constraints, const sim_selection *selection,
                               sim_multipliers *multipliers);
FEM_DECLARE_VARIANTS(sim_xpbd_function, sim_xpbd_project);

/* Sets the multipliers to the law's stress, and moves nothing. */
FEM_DECLARE_VARIANTS(sim_xpbd_function, sim_xpbd_load);

#endif
