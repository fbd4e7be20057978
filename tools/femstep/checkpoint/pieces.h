/* One piece's state as a chunk: PIEC in formats/checkpoint.md. */
#ifndef FEMSTEP_CHECKPOINT_PIECES_H
#define FEMSTEP_CHECKPOINT_PIECES_H

#include "world/world.h"

#define FEM_PIECE_TAG "PIEC"

fem_status fem_piece_save(const sim_piece *piece, fem_writer *writer, fem_error *err);

/* The piece has been built anew from the same connectivity. */
fem_status fem_piece_restore(sim_piece *piece, sim_world *world, const sim_partition *partition,
                             const fem_chunk *chunk, fem_error *err);

#endif
