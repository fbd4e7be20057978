/* A direct solve of the impulses among a few pieces.
 *
 * Sweeps pass a load through a light piece only in proportion to its mass. This takes the rows to
 * stick, slide or stay apart as they now do, which makes them linear, and solves them all at once
 * through the pieces' six responses each. The sweeps that follow correct that guess. */
#ifndef FEMSTEP_CONTACT_DIRECT_H
#define FEMSTEP_CONTACT_DIRECT_H

#include "contact/impulses.h"

enum { FEM_MOST_DIRECT_PIECES = 12 };

void fem_impulses_leap(fem_row *rows, size_t row_count, fem_response *responses,
                       size_t piece_count);

#endif
