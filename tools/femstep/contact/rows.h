/* From a contact's geometry and its pieces' mass and stiffness to its row. */
#ifndef FEMSTEP_CONTACT_ROWS_H
#define FEMSTEP_CONTACT_ROWS_H

#include "contact/coupling.h"

typedef void fem_row_function(fem_island *island, size_t contact);

/* Calls `work` for every contact, on several threads if there are many. */
void fem_rows_for_each(fem_island *island, fem_row_function *work);
void fem_rows_for_range(fem_island *island, size_t first, size_t end, fem_row_function *work);

/* Where a side's impulse acts, from its piece's centre. A joint between free pieces is carried to
 * the middle of the step: from its start it would brake their common spin. */
fem_vec3 fem_row_arm(const fem_island *island, const fem_contact *contact, int side);

/* What stays through the step: how the row reads and moves the two pieces. */
fem_row_function fem_row_shape;

/* What changes with the stage: how its solids yield, and the velocity that it would have untouched.
 */
fem_row_function fem_row_soften;

/* Completes the rows from the number of contacts that now push between each two pieces: all rows,
 * or only those where that number has changed much. Returns whether any was changed. */
bool fem_rows_spread(fem_coupling *coupling, bool all);

#endif
