/* The oriented box by which a rigid fragment may collide. */
#ifndef SIM_MODEL_OBB_H
#define SIM_MODEL_OBB_H

#include "collide/collide.h"

/* In the piece's frame. All zero for a piece that has none. */
typedef struct {
    fem_mat3 axes; /* columns */
    fem_vec3 centre, half_size;
} sim_obb;

/* The box round the points along the principal axes of `inertia`. Where two principal moments are
 * equal those axes mean nothing, so the frame's own are taken if they give a smaller box. */
sim_obb sim_obb_fit(const fem_vec3 *points, size_t count, fem_mat3 inertia);

/* The box's surface, about its own centre and along its own axes. */
sim_collider *sim_obb_collider(const sim_obb *obb);

/* Turns the shape of a piece, whose origin is its centre of mass, into that of its box. */
void sim_obb_wrap(const sim_obb *obb, sim_shape *shape);

#endif
