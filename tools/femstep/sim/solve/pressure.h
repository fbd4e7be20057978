/* The pressure on a solid through one stage. */
#ifndef SIM_SOLVE_PRESSURE_H
#define SIM_SOLVE_PRESSURE_H

#include "solve/island_solver.h"

/* Predicts it as loads of the piece, which has this rotation. They drive a free piece's frame. */
void sim_pressure_begin_stage(const sim_island_solver *solver, sim_piece *piece, fem_mat3 rotation);

/* Adds its impulse to the piece's sensors. */
void sim_pressure_end_stage(const sim_island_solver *solver, sim_piece *piece, fem_mat3 rotation);

#endif
