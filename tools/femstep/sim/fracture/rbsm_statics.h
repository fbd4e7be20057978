/* A network in equilibrium under its lasting loads. Ticks would take far too long to bend a slender
 * piece, so this solves for it, by conjugate gradients. */
#ifndef SIM_FRACTURE_RBSM_STATICS_H
#define SIM_FRACTURE_RBSM_STATICS_H

#include "fracture/rbsm.h"

/* Breaks the most overloaded bonds, again and again, until none is or the network has parted. It
 * must have been embrittled, and the loads on a free piece must balance. */
void sim_rbsm_break_static(sim_rbsm *network);

#endif
