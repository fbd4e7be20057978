/* Constraint rows, from a contact's geometry and its pieces' mass and stiffness. */
#ifndef SIM_CONSTRAINT_ROWS_H
#define SIM_CONSTRAINT_ROWS_H

#include "constraint/contact_solver.h"

typedef void sim_row_function(sim_island_solver *solver, size_t contact);

/* Calls `work` for every contact, on several threads if there are many. */
void sim_rows_for_each(sim_island_solver *solver, sim_row_function *work);
void sim_rows_for_range(sim_island_solver *solver, size_t first, size_t end,
                        sim_row_function *work);

/* Calls `work` for every pair, so that it may add to its pieces. What it gathers goes by `domain`.
 */
typedef void sim_pair_function(sim_island_solver *solver, sim_contact_pair *pair, size_t domain,
                               void *context);
void sim_pairs_for_each(sim_island_solver *solver, sim_pair_function *work, void *context);

/* A contact's axes at a time within the step. */
fem_mat3 sim_row_axes(const sim_contact_solver *constraints, size_t contact, double time);

/* Sets the Jacobian and the Delassus block where the stage starts. In a later stage
 * only a row that turns needs it. */
sim_row_function sim_row_set_jacobian;

/* Sets the unconstrained velocity at the time of the stage, and how the flexes enter it. */
sim_row_function sim_row_set_velocity;

/* Does that, and sets the compliance, the bias, the multiplier and the rest of the stage's row. */
sim_row_function sim_row_prepare;
/* Sets `free` for the flexes' current z. */
sim_row_function sim_row_read_flexes;

/* Sets what a pair carries, and how far it may give, from the warm start. */
sim_pair_function sim_pair_set_load;

/* Lowers a row's `flex_compliance` if its present impulse is too much for that. A flex whose own
 * nodes are then softer than the row needs a new factor. */
void sim_row_stiffen(sim_island_solver *solver, size_t contact);

/* Sets the compliance and the effective masses from the number of active contacts in each pair: in
 * all rows, or only where that number has changed much. Returns whether any was changed. */
bool sim_rows_regularise(sim_island_solver *solver, bool all);

/* Sets a row's effective masses for its compliance. */
void sim_row_set_masses(sim_row *row, const sim_row_cache *cache);

#endif
