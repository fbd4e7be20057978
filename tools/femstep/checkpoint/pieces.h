/* One piece's state as a chunk: PIEC in formats/checkpoint.md. */
#ifndef FEMSTEP_CHECKPOINT_PIECES_H
#define FEMSTEP_CHECKPOINT_PIECES_H

#include "world/world.h"

#define FEM_PIECE_TAG "PIEC"

fem_status fem_piece_save(const fem_piece *piece, fem_writer *writer, fem_error *err);

/* The piece has been built anew from the same connectivity. */
fem_status fem_piece_restore(fem_piece *piece, const fem_world *world, const fem_sorting *sorting,
                             const fem_chunk *chunk, fem_error *err);

#endif
