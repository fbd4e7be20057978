/* Posing the skin of a shell, for skin/render_mesh.h. */
#ifndef FEM_SKIN_SHELL_SKINNING_H
#define FEM_SKIN_SHELL_SKINNING_H

#include "skin/render_mesh.h"
#include "skin/skin.h"

/* The skin must fit the mesh, and the arrays of both must outlive the result. */
fem_shell_skinning *fem_shell_skinning_new(const fem_skin *skin, const fem_mesh *unbroken);
void fem_shell_skinning_free(fem_shell_skinning *skinning);

/* Sets everything in the render mesh that changes. */
void fem_shell_skinning_pose(fem_shell_skinning *skinning, fem_render_mesh *out,
                             const fem_body_state *state);

/* Where each node's copy on the inner wall of a thick shell is drawn. */
void fem_shell_inner_wall(fem_vec3 *points, const fem_body_state *state);

#endif
