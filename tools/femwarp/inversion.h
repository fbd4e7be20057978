/* Whether a warp has turned elements inside out. */
#ifndef FEMWARP_INVERSION_H
#define FEMWARP_INVERSION_H

#include "body/mesh.h"

/* Fails with the number of tets that have no volume at `after`. One that was already crushed at
 * `before` does not count. */
fem_status inversion_check_tets(const fem_mesh *mesh, const fem_vec3 *before, const fem_vec3 *after,
                                fem_error *err);

/* The same for faces that are no longer convex, or whose inner wall has come through. */
fem_status inversion_check_faces(const fem_mesh *before, const fem_mesh *after, fem_error *err);

#endif
