/* Where the surface of a rigid body is in a recording. That of an obstacle may play a clip. */
#ifndef FEM_BODY_RIGID_SURFACE_H
#define FEM_BODY_RIGID_SURFACE_H

#include "body/playback.h"

typedef struct {
    fem_vec3 position, velocity; /* in the world [m], [m/s] */
} fem_moving_point;

static inline bool fem_is_animated_obstacle(const fem_body_state *state)
{
    return state->recorded && state->body->kind == FEM_RIGID &&
           state->asset.animation.clip_count > 0 && state->asset.animation.drawn_vertices;
}

/* Each vertex of its collision mesh, at the current frame; fem_free() them. */
fem_moving_point *fem_rigid_surface_now(const fem_playback *playback, const fem_body_state *state);

#endif
