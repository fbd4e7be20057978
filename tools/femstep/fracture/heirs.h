/* Making a piece from a part of an old one, with no change in momentum and no gain in energy. */
#ifndef FEMSTEP_FRACTURE_HEIRS_H
#define FEMSTEP_FRACTURE_HEIRS_H

#include "world/piece.h"

typedef struct {
    fem_member *member;
    fem_sorting sorting;    /* of the new connectivity */
    uint32_t *node_numbers; /* for each node, new ones too: its place in its old piece's solid */
    uint32_t *tet_numbers;  /* likewise */
    double step;            /* of the world [s] */
} fem_estate;

/* Piece `number` of the new connectivity. It is rigid if it is free, cannot yield, and is so stiff
 * that no step could show it bend: a heap of such solids would cost much and show nothing. */
fem_piece *fem_heir_new(const fem_estate *estate, uint32_t number, const fem_piece *parent);

#endif
