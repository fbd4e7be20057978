/* From a contact's geometry and its pieces' mass and stiffness to its row. */
#ifndef SIM_CONSTRAINT_ROWS_H
#define SIM_CONSTRAINT_ROWS_H

#include "constraint/contact_solver.h"

typedef void sim_row_function(sim_island_solver *solver, size_t contact);

/* Calls `work` for every contact, on several threads if there are many. */
void sim_rows_for_each(sim_island_solver *solver, sim_row_function *work);
void sim_rows_for_range(sim_island_solver *solver, size_t first, size_t end,
                        sim_row_function *work);

/* Where a side's impulse acts, from its piece's centre. A joint between free pieces is carried to
 * the middle of the step: from its start it would brake their common spin. */
fem_vec3 sim_row_arm(const sim_island_solver *solver, const sim_contact *contact, int side);

/* What stays through the step: how the row reads and moves the two pieces. */
sim_row_function sim_row_shape;

/* What changes with the stage: how its solids yield, and the velocity that it would have untouched.
 */
sim_row_function sim_row_soften;

/* Completes the rows from the number of contacts that now push between each two pieces: all rows,
 * or only those where that number has changed much. Returns whether any was changed. */
bool sim_rows_spread(sim_contact_solver *constraints, bool all);

#endif
