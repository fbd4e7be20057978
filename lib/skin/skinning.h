/* Moving a skin with the nodes of its body: the work behind skin/render_mesh.h. */
#ifndef FEM_SKIN_SKINNING_H
#define FEM_SKIN_SKINNING_H

#include "skin/render_mesh.h"
#include "skin/skin.h"

/* The skin's arrays must outlive the rig. */
fem_status fem_skinning_new(fem_skinning **made, const fem_skin *skin, const fem_body_state *state,
                            fem_error *err);
void fem_skinning_free(fem_skinning *skinning);

/* Sets everything in the drawing that changes. */
void fem_skinning_pose(fem_skinning *skinning, fem_render_mesh *render_mesh,
                       const fem_body_state *state);

#endif
