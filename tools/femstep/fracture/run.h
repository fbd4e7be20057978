/* A crack that starts where a piece is overstressed, and runs for as long as the load that it sheds
 * overstresses its tips. */
#ifndef FEMSTEP_FRACTURE_RUN_H
#define FEMSTEP_FRACTURE_RUN_H

#include "fracture/network.h"
#include "fracture/tension.h"

/* Adds the faces that open in a step of this length. Only one new crack starts in a step, since it
 * relieves the others; so a piece parts into at most two. */
void fem_crack_run(fem_indices *faces, const fem_piece *piece, const fem_tension *tensions,
                   double step);

/* If the broken bonds have parted the network, adds the faces of the cleanest cut along them
 * between its two main parts, and returns true. */
bool fem_crack_cut(fem_indices *faces, const fem_network *network, const fem_tension *tensions);

#endif
