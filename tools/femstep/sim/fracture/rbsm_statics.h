/* Static equilibrium of an RBSM, by conjugate gradients. Explicit steps would take far too long to
 * bend a slender piece. */
#ifndef SIM_FRACTURE_RBSM_STATICS_H
#define SIM_FRACTURE_RBSM_STATICS_H

#include "fracture/rbsm.h"

/* Repeatedly solves and breaks the most overloaded bonds, until none is overloaded or the RBSM is
 * disconnected. Its strengths must be set, and the loads on a free piece must balance. */
void sim_rbsm_break_static(sim_rbsm *rbsm);

#endif
