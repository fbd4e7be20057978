/* A network in equilibrium under its lasting loads. Ticks would take far too long to bend a slender
 * piece, so this solves for it, by conjugate gradients. */
#ifndef FEMSTEP_FRACTURE_STATICS_H
#define FEMSTEP_FRACTURE_STATICS_H

#include "fracture/network.h"

/* Breaks the most overloaded bonds, again and again, until none is or the network has parted. It
 * must have been embrittled, and the loads on a free piece must balance. */
void fem_statics_break(fem_network *network);

#endif
