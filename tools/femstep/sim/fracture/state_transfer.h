/* Making a piece from a part of an old one, with no change in momentum and no gain in energy. */
#ifndef SIM_FRACTURE_STATE_TRANSFER_H
#define SIM_FRACTURE_STATE_TRANSFER_H

#include "model/piece.h"

typedef struct {
    sim_body *body;
    sim_partition partition; /* of the new connectivity */
    uint32_t *node_numbers;  /* for each node, new ones too: its place in its old piece's solid */
    uint32_t *tet_numbers;   /* likewise */
    double step;             /* of the world [s] */
} sim_state_transfer;

/* Piece `number` of the new connectivity. It is rigid if it is free, cannot yield, and is so stiff
 * that no step could show it bend: a heap of such solids would cost much and show nothing. */
sim_piece *sim_fragment_new(const sim_state_transfer *estate, uint32_t number,
                            const sim_piece *parent);

#endif
