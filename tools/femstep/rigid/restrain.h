/* A driven body has no limit to its force, nor a rigid fragment to its strength, so a fragment that
 * is pinched would be shot out at any speed. A real one is crushed first. */
#ifndef FEMSTEP_RIGID_RESTRAIN_H
#define FEMSTEP_RIGID_RESTRAIN_H

#include "world/islands.h"

/* After an island's step: if a driven body pushes it, holds its rigid fragments to the speed that a
 * blow could have given them. They keep some overlap instead. */
void fem_fragments_restrain(const fem_group *group, const fem_run *run, double step);

#endif
