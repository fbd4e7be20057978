/* Quadratic tetrahedra (body/quadratic.h), laid out for the force kernel: eight to a batch.
 *
 * Each of the four quadrature points of batch b has a sim_batch of its own, number 4 b + point,
 * with the slopes and moduli there. So the laws and the plasticity see a point as they see a linear
 * tet. */
#ifndef SIM_ELEMENTS_QUADRATIC_H
#define SIM_ELEMENTS_QUADRATIC_H

#include "elements/flex.h"

enum { SIM_PATCH_QUADRATICS = 32 * FEM_LANES };

typedef struct sim_quadratic_batch {
    fem_lanes places[FEM_TET_POINTS][4]; /* twice the barycentric coordinates of each point */
    fem_lanes volumes[FEM_TET_POINTS];   /* [m^3] */
    fem_lanes modulus;                   /* kappa / V, of the tet's shared pressure [Pa/m^3] */
    sim_term_node nodes[FEM_TET_NODES];
} sim_quadratic_batch;

/* With u_ij the node between corners i and j, and l the coordinates of a point:
 *
 *   e_j = 2 sum over i of l_i (u_ij - u_i0),   H = [e_1 e_2 e_3] G      G: the point's `gradients`
 */
FEM_DECLARE_VARIANTS(sim_patch_function, sim_quadratic_evaluate);
FEM_DECLARE_VARIANTS(sim_patch_function, sim_quadratic_commit);

/* As sim_patch_stresses: H and V P at the four points of each batch in turn. */
FEM_DECLARE_VARIANTS(sim_stress_function, sim_quadratic_stresses);

#endif
