/* Crack propagation in a solid: a crack starts where the stress exceeds the strength, and grows
 * while the redistributed load overstresses its tips. */
#ifndef SIM_FRACTURE_CRACK_GROWTH_H
#define SIM_FRACTURE_CRACK_GROWTH_H

#include "fracture/rbsm.h"
#include "fracture/traction.h"

/* Adds the marked faces that open in a step. Only one new crack starts in a step, since it relieves
 * the others; so a piece divides into at most two. */
void sim_crack_grow(fem_indices *marks, const sim_piece *piece, const sim_traction *tractions,
                    double step);

/* If the broken bonds have disconnected the RBSM, adds the marked faces of the minimum cut between
 * its two main components, and returns true. */
bool sim_crack_cut(fem_indices *marks, const sim_rbsm *rbsm, const sim_traction *tractions);

#endif
