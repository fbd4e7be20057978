/* Plastic flow within the stages of a step. */
#ifndef SIM_SOLVE_PLASTIC_COMMIT_H
#define SIM_SOLVE_PLASTIC_COMMIT_H

#include "solve/island_solver.h"

/* Tells the force kernel how long the solids have had to flow. Call it after sim_stage_begin. */
void sim_plastic_begin(sim_island_solver *solver);

/* After the last stage's solve, makes the flow at z permanent. */
void sim_plastic_commit(sim_island_solver *solver);

#endif
