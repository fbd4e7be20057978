/* The stage of an explicit step: that of backward Euler, with the elastic forces taken where the
 * nodes already are. Only contacts are left to solve.
 *
 * So short a step moves a node by little more than the rounding of its displacement. In such a
 * stage z, base and target are therefore measured from u. */
#ifndef SIM_SOLVE_STUDY_EXPLICIT_STAGE_H
#define SIM_SOLVE_STUDY_EXPLICIT_STAGE_H

#include "solve/island_solver.h"

/* After sim_stage_begin: finds the forces, and leaves in `target` the z that they alone give. */
void sim_explicit_stage_begin(sim_island_solver *solver);

sim_outcome sim_solve_explicit(sim_island_solver *solver);

#endif
