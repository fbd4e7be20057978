/* Freezing a free piece (making it rigid) and thawing it. No node moves, and mass, momentum and
 * angular momentum are conserved. A frozen piece keeps its flex, with its plastic strain and
 * stress. */
#ifndef SIM_FRACTURE_RIGIDIFY_H
#define SIM_FRACTURE_RIGIDIFY_H

#include "model/piece.h"

/* Sets the flex aside. Its nodes lose their velocity relative to the rigid motion. */
void sim_piece_freeze_flex(sim_piece *piece);

/* The same, and gives the piece a rigid collider. */
void sim_piece_freeze(sim_piece *piece, const sim_partition *partition);

/* A piece that has always been rigid gets its flex now. */
void sim_piece_thaw(sim_piece *piece, const sim_partition *partition);

#endif
