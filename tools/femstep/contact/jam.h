/* Rigid pieces that are wedged together can press on each other with any force. The accelerated
 * sweeps may then run away, and end on impulses that throw the pieces apart. */
#ifndef FEMSTEP_CONTACT_JAM_H
#define FEMSTEP_CONTACT_JAM_H

#include "contact/coupling.h"

/* If the impulses of an island with no solids would add energy, finds them again with plain sweeps,
 * which are slower and do not. */
void fem_jam_check(fem_island *island);

#endif
