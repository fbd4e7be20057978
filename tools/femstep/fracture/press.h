/* Lasting loads on a rigid fragment, which has no finite elements to find its stress. */
#ifndef FEMSTEP_FRACTURE_PRESS_H
#define FEMSTEP_FRACTURE_PRESS_H

#include "fracture/network.h"

/* In world axes. */
typedef struct {
    fem_vec3 arm;   /* from the piece's centre [m] */
    fem_vec3 force; /* [N] */
} fem_pressure;

/* Adds the faces along which these forces part the piece. */
void fem_press_try(fem_indices *faces, const fem_piece *piece, const fem_pressure *pressures,
                   size_t count);

#endif
