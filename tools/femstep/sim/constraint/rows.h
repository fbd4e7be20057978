/* Constraint rows, from a contact's geometry and its pieces' mass and stiffness. */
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

/* Sets what is constant through the step: the Jacobian J, M^-1 J^T and the Delassus block. */
sim_row_function sim_row_set_jacobian;

/* Sets what changes with the stage: the flexes' compliance, and the unconstrained velocity. */
sim_row_function sim_row_set_compliance;

/* Does that, and sets the bias, the multiplier and the rest of the stage's row. */
sim_row_function sim_row_prepare;
/* Sets `free` for the flexes' current z. */
sim_row_function sim_row_read_flexes;

/* Sets the compliance and the effective masses from the number of active contacts in each pair: in
 * all rows, or only where that number has changed much. Returns whether any was changed. */
bool sim_rows_regularise(sim_contact_solver *constraints, bool all);

#endif
