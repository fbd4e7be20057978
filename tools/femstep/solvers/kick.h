/* The stage of an explicit step: that of backward Euler, with the elastic forces taken where the
 * nodes already are. Only contacts are left to solve.
 *
 * So short a step moves a node by little more than the rounding of its displacement. In such a
 * stage z, base and target are therefore measured from u. */
#ifndef FEMSTEP_SOLVERS_KICK_H
#define FEMSTEP_SOLVERS_KICK_H

#include "solvers/island.h"

/* After fem_stage_begin: finds the forces, and leaves in `target` the z that they alone give. */
void fem_kick_begin(fem_island *island);

fem_outcome fem_solve_kick(fem_island *island);

#endif
