/* Pressure and wind on the faces of a shell or a cloth. */
#ifndef SIM_SOLVE_AIR_H
#define SIM_SOLVE_AIR_H

#include "constraint/island.h"

/* Before each stage: puts their forces after the flex's steady loads. `rotation` is the frame's at
 * that stage. */
void sim_air_load(const sim_island_solver *solver, sim_piece *piece, fem_mat3 rotation);

#endif
