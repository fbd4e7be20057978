/* A direct solve of the impulses among a few pieces.
 *
 * Sweeps pass a load through a light piece only in proportion to its mass. This takes the rows to
 * stick, slide or stay apart as they now do, which makes them linear, and solves them all at once
 * through the pieces' six responses each. The sweeps that follow correct that guess. */
#ifndef SIM_CONSTRAINT_ACTIVE_SET_H
#define SIM_CONSTRAINT_ACTIVE_SET_H

#include "constraint/pgs.h"

enum { SIM_MOST_DIRECT_PIECES = 12 };

void sim_active_set_step(sim_row *rows, size_t row_count, sim_response *responses,
                         size_t piece_count);

#endif
