/* The rigid motion of a solid that is gripped, or pinned so that it can still swing or slide. */
#ifndef FEMSTEP_SOLVERS_STEER_H
#define FEMSTEP_SOLVERS_STEER_H

#include "solvers/island.h"

/* Finds the rigid motion that best predicts the coming stage and agrees with the pins. It becomes
 * the mover's spared velocity, and a steered mover's frame is carried along it: a stiff solid
 * cannot reach a rotation by straight steps. Returns whether the pins alone decide that motion. */
bool fem_steer_prepare(const fem_island *island, fem_mover *mover);

#endif
