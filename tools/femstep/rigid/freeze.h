/* Turning a free piece rigid, and back. No node moves, and mass, momentum and angular momentum
 * stay.
 *
 * A frozen piece keeps its elements, dormant, with their dents and their stress. */
#ifndef FEMSTEP_RIGID_FREEZE_H
#define FEMSTEP_RIGID_FREEZE_H

#include "world/piece.h"

/* Makes its elements dormant. Its nodes lose their velocity relative to its rigid motion. */
void fem_piece_lull(fem_piece *piece);

/* That, and gives it a rigid surface. */
void fem_piece_freeze(fem_piece *piece, const fem_sorting *sorting);

/* A piece that was rigid from birth gets its elements now. */
void fem_piece_thaw(fem_piece *piece, const fem_sorting *sorting);

#endif
