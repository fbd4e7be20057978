/* Moving a skin with the nodes of its body: the work behind body/drawing.h. */
#ifndef FEM_BODY_RIG_H
#define FEM_BODY_RIG_H

#include "body/drawing.h"
#include "body/skin.h"

/* The skin's arrays must outlive the rig. */
fem_status fem_rig_new(fem_rig **made, const fem_skin *skin, const fem_actor *actor,
                       fem_error *err);
void fem_rig_free(fem_rig *rig);

/* Sets everything in the drawing that changes. */
void fem_rig_pose(fem_rig *rig, fem_drawing *drawing, const fem_actor *actor);

#endif
