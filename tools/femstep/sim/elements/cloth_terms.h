/* A network's springs, hinges and prisms, laid out for the force kernels: see
 * mechanics/spring_network.h. */
#ifndef SIM_ELEMENTS_CLOTH_TERMS_H
#define SIM_ELEMENTS_CLOTH_TERMS_H

#include "elements/patch_builder.h"
#include "mechanics/spring_network.h"

/* Hinges that are flat at rest. */
typedef struct {
    fem_lanes stiffness;
    fem_lanes flat[3];
    sim_term_node nodes[4];
} sim_hinge_batch;

typedef struct {
    sim_hinge_batch plain;
    fem_lanes curl[3];
    sim_lanes_vec3 edge, curled; /* d_0, and the sum of curl[i] d_i, at rest */
} sim_curved_hinge_batch;

typedef struct {
    sim_lanes_vec3 rest[5]; /* nodes 1 to 5, from node 0 [m] */
    fem_lanes area_stiffness, volume_stiffness;
    sim_term_node nodes[6];
} sim_prism_batch;

FEM_DECLARE_VARIANTS(sim_term_function, sim_row_hinges_evaluate); /* flat, and of three nodes */
FEM_DECLARE_VARIANTS(sim_term_function, sim_flat_hinges_evaluate);
FEM_DECLARE_VARIANTS(sim_term_function, sim_curved_hinges_evaluate);
FEM_DECLARE_VARIANTS(sim_term_function, sim_prisms_evaluate);

void sim_cloth_terms_add(sim_patch_builder *work, const fem_spring_network *network);

#endif
