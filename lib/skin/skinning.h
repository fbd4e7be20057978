/* Posing the skin of a solid, for skin/render_mesh.h. */
#ifndef FEM_SKIN_SKINNING_H
#define FEM_SKIN_SKINNING_H

#include "skin/render_mesh.h"
#include "skin/skin.h"

/* The skin must fit the mesh, and the arrays of both must outlive the result. `mesh` is that of a
 * state, which may be elevated and broken. */
fem_skinning *fem_skinning_new(const fem_skin *skin, const fem_mesh *unbroken,
                               const fem_mesh *mesh);
void fem_skinning_free(fem_skinning *skinning);

/* Sets everything in the render mesh that changes. */
void fem_skinning_pose(fem_skinning *skinning, fem_render_mesh *out, const fem_body_state *state);

#endif
