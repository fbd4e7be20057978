/* A web's springs, hinges and prisms, laid out for the force kernels: see
 * mechanics/spring_network.h. */
#ifndef FEMSTEP_CLOTH_TERMS_H
#define FEMSTEP_CLOTH_TERMS_H

#include "mechanics/spring_network.h"
#include "models/patching.h"

/* Hinges that are flat at rest. */
typedef struct {
    fem_lanes stiffness;
    fem_lanes flat[3];
    fem_term_node nodes[4];
} fem_flat_batch;

typedef struct {
    fem_flat_batch plain;
    fem_lanes curl[3];
    fem_lanes_vec3 edge, curled; /* d_0, and the sum of curl[i] d_i, at rest */
} fem_curled_batch;

typedef struct {
    fem_lanes_vec3 rest[5]; /* nodes 1 to 5, from node 0 [m] */
    fem_lanes area_stiffness, volume_stiffness;
    fem_term_node nodes[6];
} fem_prism_batch;

FEM_DECLARE_VARIANTS(fem_term_function, fem_rows_evaluate); /* flat, and of three nodes */
FEM_DECLARE_VARIANTS(fem_term_function, fem_flats_evaluate);
FEM_DECLARE_VARIANTS(fem_term_function, fem_curls_evaluate);
FEM_DECLARE_VARIANTS(fem_term_function, fem_prisms_evaluate);

void fem_web_lay_out(fem_patching *work, const fem_spring_network *web);

#endif
