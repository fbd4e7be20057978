/* Direct manipulation of a lattice (Hsu, Hughes and Kaufman, 1992). */
#ifndef FEMWARP_LATTICE_DRAG_H
#define FEMWARP_LATTICE_DRAG_H

#include "lattice/lattice.h"

typedef struct {
    fem_vec3 from, to;
    double weight; /* the share of the lattice's effect that the point gets */
} drag;

/* Changes the shifts as little as will bring the points as near as can be to their targets, both
 * in the sense of least squares. */
void lattice_drag(lattice *l, const drag *drags, size_t count);

#endif
