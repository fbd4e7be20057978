/* Making a piece from a part of an old one, with no change in momentum and no gain in energy. */
#ifndef SIM_FRACTURE_STATE_TRANSFER_H
#define SIM_FRACTURE_STATE_TRANSFER_H

#include "model/piece.h"

typedef struct {
    sim_body *body;
    sim_partition partition;   /* of the new connectivity */
    uint32_t *node_numbers;    /* by node, new ones too: its number in its old piece's flex */
    uint32_t *element_numbers; /* likewise */
    double step;               /* of the world [s] */
} sim_state_transfer;

/* Piece `number` of the new topology. It is rigid if it is free, cannot yield and is stiff (see
 * fragments.h): simulating the deformation of such pieces costs much and shows nothing. */
sim_piece *sim_fragment_new(sim_state_transfer *transfer, uint32_t number, const sim_piece *parent);

#endif
