/* Lasting loads on a piece whose elements cannot give its stress: a rigid fragment, which has none,
 * or a plank or plate with too few across it to bend. Its network is brought to equilibrium. */
#ifndef FEMSTEP_FRACTURE_PRESS_H
#define FEMSTEP_FRACTURE_PRESS_H

#include "fracture/network.h"

/* In world axes. */
typedef struct {
    fem_vec3 arm;   /* from the piece's centre [m] */
    fem_vec3 force; /* [N] */
} fem_pressure;

/* Whether a solid is that thin, stiff enough to be in equilibrium, and moved by no grip. */
bool fem_press_suits(const fem_piece *piece, double step);

/* Adds the faces along which the piece first parts, under these forces and its own loads. */
void fem_press_try(fem_indices *faces, const fem_piece *piece, const fem_pressure *pressures,
                   size_t count, fem_vec3 gravity);

#endif
