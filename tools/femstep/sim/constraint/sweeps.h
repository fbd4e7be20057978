/* Solves an island's rows for fixed deformation velocities: by Gauss-Seidel, and by Newton's method
 * once the sweeps have cost as much as that would. */
#ifndef SIM_CONSTRAINT_SWEEPS_H
#define SIM_CONSTRAINT_SWEEPS_H

#include "constraint/contact_solver.h"

/* The first solve of a stage, which also sets the rows' compliance. */
void sim_sweeps_begin(sim_island_solver *solver);

/* The second skips the decoupled rows; see constraint/rigid_newton.h for `rough`. */
void sim_sweep_all(sim_island_solver *solver);
void sim_sweep_coupled(sim_island_solver *solver, bool rough);

/* For a trial z. A heap of over SIM_HEAP_PIECES, with most rows between rigid pieces, is solved too
 * roughly for the flexes in it to converge on. So it keeps its impulses until the stage ends, and
 * only their own rows are swept. */
void sim_sweep_flexes(sim_island_solver *solver);

#endif
