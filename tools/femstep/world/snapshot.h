/* Copies of everything that a step changes in a piece, so that the step can be taken back. */
#ifndef FEMSTEP_WORLD_SNAPSHOT_H
#define FEMSTEP_WORLD_SNAPSHOT_H

#include "world/piece.h"

void fem_snapshot_take(fem_piece *const *pieces, size_t count, fem_snapshot_kind kind);
void fem_snapshot_restore(fem_piece *const *pieces, size_t count, fem_snapshot_kind kind);

/* The motion that a snapshot holds. */
fem_motion fem_snapshot_motion(const fem_piece *piece, fem_snapshot_kind kind);

#endif
