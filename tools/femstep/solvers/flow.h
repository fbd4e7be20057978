/* Plastic flow within the stages of a step. */
#ifndef FEMSTEP_SOLVERS_FLOW_H
#define FEMSTEP_SOLVERS_FLOW_H

#include "solvers/island.h"

/* Tells the force kernel how long the solids have had to flow. Call it after fem_stage_begin. */
void fem_flow_begin(fem_island *island);

/* After the last stage's solve, makes the flow at z permanent. */
void fem_flow_end(fem_island *island);

#endif
