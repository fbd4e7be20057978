/* Quasi-static loads on a piece whose elements cannot give its stress: a rigid fragment, which has
 * none, or a plank or plate with too few across it to bend. Its RBSM is brought to equilibrium. */
#ifndef SIM_FRACTURE_QUASI_STATIC_H
#define SIM_FRACTURE_QUASI_STATIC_H

#include "fracture/rbsm.h"

/* In world axes. */
typedef struct {
    fem_vec3 arm;   /* from the piece's centre [m] */
    fem_vec3 force; /* [N] */
} sim_point_load;
typedef FEM_LIST(sim_point_load) sim_point_loads;

/* Whether a solid is that thin, stiff enough to be in equilibrium, and moved by no grip. */
bool sim_quasi_static_applies(const sim_piece *piece, double step);

/* Adds the marked faces along which the piece first breaks, under these loads and its own. */
void sim_quasi_static_break(fem_indices *marks, const sim_piece *piece,
                            const sim_point_loads *loads, fem_vec3 gravity);

#endif
