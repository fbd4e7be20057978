/* Solves an island's rows for fixed deformation velocities, by Gauss-Seidel and active-set steps.
 */
#ifndef SIM_CONSTRAINT_SWEEPS_H
#define SIM_CONSTRAINT_SWEEPS_H

#include "constraint/contact_solver.h"

/* The first solve of a stage, which also sets the rows' compliance. */
void sim_sweeps_begin(sim_island_solver *solver);

/* With the budget of sweeps divided by `effort_divisor`. The second skips the decoupled rows. */
void sim_sweep_all(sim_island_solver *solver, size_t effort_divisor);
void sim_sweep_unbatched(sim_island_solver *solver, size_t effort_divisor);

/* Solves, with multiplier updates that remove any visible violation due to the regularisation. */
void sim_sweep_augmented(sim_island_solver *solver);

/* Whether an active contact is visibly violated. With `added_only`, the flexes' part of the
 * compliance does not count, as it means nothing until they have responded. */
bool sim_rows_violated(const sim_island_solver *solver, bool added_only);

#endif
