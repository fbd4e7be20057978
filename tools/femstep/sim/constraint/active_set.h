/* A direct active-set step for the impulses among a few pieces.
 *
 * Gauss-Seidel converges slowly when a light piece carries a heavy load. This step fixes each row's
 * status (sticking, sliding or separated), which makes the problem linear, and solves it for the
 * six velocity changes of each piece. The sweeps that follow correct the active set. */
#ifndef SIM_CONSTRAINT_ACTIVE_SET_H
#define SIM_CONSTRAINT_ACTIVE_SET_H

#include "constraint/pgs.h"
#include "linalg/dense.h"

enum { SIM_MAX_DIRECT_PIECES = SIM_MAX_DENSE_SIZE / 6 };

void sim_active_set_step(sim_row *rows, size_t row_count, sim_response *responses,
                         size_t piece_count);

#endif
