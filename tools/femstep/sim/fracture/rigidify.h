/* Turning a free piece rigid, and back. No node moves, and mass, momentum and angular momentum
 * stay.
 *
 * A frozen piece keeps its elements, dormant, with their dents and their stress. */
#ifndef SIM_FRACTURE_RIGIDIFY_H
#define SIM_FRACTURE_RIGIDIFY_H

#include "model/piece.h"

/* Makes its elements dormant. Its nodes lose their velocity relative to its rigid motion. */
void sim_piece_freeze_flex(sim_piece *piece);

/* That, and gives it a rigid surface. */
void sim_piece_freeze(sim_piece *piece, const sim_partition *partition);

/* A piece that was rigid from birth gets its elements now. */
void sim_piece_thaw(sim_piece *piece, const sim_partition *partition);

#endif
