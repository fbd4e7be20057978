/* A crack that starts where a piece is overstressed, and runs for as long as the load that it sheds
 * overstresses its tips. */
#ifndef SIM_FRACTURE_CRACK_GROWTH_H
#define SIM_FRACTURE_CRACK_GROWTH_H

#include "fracture/rbsm.h"
#include "fracture/traction.h"

/* Adds the faces that open in a step of this length. Only one new crack starts in a step, since it
 * relieves the others; so a piece parts into at most two. */
void sim_crack_grow(fem_indices *faces, const sim_piece *piece, const sim_traction *tensions,
                    double step);

/* If the broken bonds have parted the network, adds the faces of the cleanest cut along them
 * between its two main parts, and returns true. */
bool sim_crack_cut(fem_indices *faces, const sim_rbsm *network, const sim_traction *tensions);

#endif
