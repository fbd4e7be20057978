/* Moving a skin with the nodes of its shell: the work behind body/drawing.h. */
#ifndef FEM_BODY_SHELL_RIG_H
#define FEM_BODY_SHELL_RIG_H

#include "body/drawing.h"
#include "body/skin.h"

/* The skin's arrays must outlive the rig. */
fem_status fem_shell_rig_new(fem_shell_rig **made, const fem_skin *skin, const fem_actor *actor,
                             fem_error *err);
void fem_shell_rig_free(fem_shell_rig *rig);

/* Sets everything in the drawing that changes. */
void fem_shell_rig_pose(fem_shell_rig *rig, fem_drawing *drawing, const fem_actor *actor);

/* Where each node's copy on the inner wall of a thick shell is drawn. */
void fem_shell_inner_wall(fem_vec3 *points, const fem_actor *actor);

#endif
