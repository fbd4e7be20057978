/* The oriented box by which a rigid fragment may collide. */
#ifndef FEMSTEP_RIGID_CASING_H
#define FEMSTEP_RIGID_CASING_H

#include "collide/collide.h"

/* In the piece's frame. All zero for a piece that has none. */
typedef struct {
    fem_mat3 axes; /* columns */
    fem_vec3 centre, half_size;
} fem_casing;

/* The box round the points along the principal axes of `moment`. Where two moments are equal those
 * axes mean nothing, so the frame's own are taken if they give a smaller box. */
fem_casing fem_casing_fit(const fem_vec3 *points, size_t count, fem_mat3 moment);

/* The box's surface, about its own centre and along its own axes. */
fem_collider *fem_casing_collider(const fem_casing *casing);

/* Turns the shape of a piece, whose origin is its centre of mass, into that of its box. */
void fem_casing_wrap(const fem_casing *casing, fem_shape *shape);

#endif
