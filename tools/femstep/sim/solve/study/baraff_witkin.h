/* Baraff and Witkin's step (1998): backward Euler with the forces linearised at its start, so that
 * one linear system is solved however far things move.
 *
 * The stiffness matrix is never formed. Its product with the move is a central difference of the
 * common forces, and L-BFGS solves the system, with its contacts. Where the system is not definite,
 * or its answer would make energy, the step is taken with the true forces instead. */
#ifndef SIM_SOLVE_STUDY_BARAFF_WITKIN_H
#define SIM_SOLVE_STUDY_BARAFF_WITKIN_H

#include "solve/island_solver.h"

sim_outcome sim_solve_linearised(sim_island_solver *solver);

#endif
