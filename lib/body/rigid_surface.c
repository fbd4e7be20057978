#include "body/rigid_surface.h"

#include "body/rig.h"

/* A clip's velocity is its mean over this long from the frame on [s]. */
static const double INSTANT = 1e-4;

/* In rest coordinates, from the clip's time `from` to `to`. */
static void play_clip(fem_moving_point *points, const fem_body_state *state, double from, double to)
{
    const fem_animation *clips = &state->asset.animation;
    fem_rig rigs[2];
    for (int end = 0; end < 2; end++) {
        fem_rig_start(&rigs[end], clips, clips->played);
        fem_rig_pose(&rigs[end], end ? to : from);
    }
    for (size_t v = 0; v < clips->hull_count; v++) {
        fem_rig_point bound = fem_rig_bind(rigs, clips->hull_triangles[v], points[v].position);
        fem_vec3 now = fem_rig_locate(&rigs[0], &bound), next = fem_rig_locate(&rigs[1], &bound);
        points[v] = (fem_moving_point){now, fem_scale(fem_sub(next, now), 1 / INSTANT)};
    }
    fem_rig_free(&rigs[0]);
    fem_rig_free(&rigs[1]);
}

fem_moving_point *fem_rigid_surface_now(const fem_playback *playback, const fem_body_state *state)
{
    const fem_collision_mesh *surface = &state->topology.collision_mesh;
    fem_moving_point *points = FEM_NEW(fem_moving_point, surface->vertex_count);
    for (size_t v = 0; v < surface->vertex_count; v++)
        points[v].position = surface->positions[v];
    double time = playback->frame.time;
    if (fem_is_animated_obstacle(state) && playback->scene->run.is_static)
        play_clip(points, state, 0, 0);
    else if (fem_is_animated_obstacle(state))
        play_clip(points, state, fem_placement_clock(&state->placement, time),
                  fem_placement_clock(&state->placement, time + INSTANT));
    const fem_pose *pose = state->poses;
    for (fem_moving_point *p = points; p < points + surface->vertex_count; p++) {
        fem_vec3 arm = fem_mat_apply(pose->rotation, p->position);
        p->velocity = fem_add(fem_add(pose->velocity, fem_cross(pose->spin, arm)),
                              fem_mat_apply(pose->rotation, p->velocity));
        p->position = fem_add(pose->translation, arm);
    }
    return points;
}
