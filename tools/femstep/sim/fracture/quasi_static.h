/* Lasting loads on a piece whose elements cannot give its stress: a rigid fragment, which has none,
 * or a plank or plate with too few across it to bend. Its network is brought to equilibrium. */
#ifndef SIM_FRACTURE_QUASI_STATIC_H
#define SIM_FRACTURE_QUASI_STATIC_H

#include "fracture/rbsm.h"

/* In world axes. */
typedef struct {
    fem_vec3 arm;   /* from the piece's centre [m] */
    fem_vec3 force; /* [N] */
} sim_point_load;

/* Whether a solid is that thin, stiff enough to be in equilibrium, and moved by no grip. */
bool sim_quasi_static_suits(const sim_piece *piece, double step);

/* Adds the faces along which the piece first parts, under these forces and its own loads. */
void sim_quasi_static_try(fem_indices *faces, const sim_piece *piece,
                          const sim_point_load *pressures, size_t count, fem_vec3 gravity);

#endif
