/* A fragment that is set spinning turns far within the step, and a corner that no contact foresaw
 * can end in the floor. */
#ifndef FEMSTEP_RIGID_LIFT_H
#define FEMSTEP_RIGID_LIFT_H

#include "world/world.h"

/* Lifts those of the pieces that are rigid fragments out of the floor. No velocity changes. */
void fem_fragments_lift(const fem_pieces *pieces, const fem_run *run);

#endif
