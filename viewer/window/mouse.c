#include "window/player.h"

/* In half heights of the view. The speed is sqrt(2 g THROW_DROP), so that a throw looks alike at
 * any scale. */
#define THROW_RANGE 2.0
#define THROW_DROP 8.0
#define EARTH_GRAVITY 9.81

/* Whether the newest frame of a live run is shown: only there can the user act. */
static bool is_present(const player_state *player)
{
    return player->live && player->playback && !player->progress.ended &&
           (player->awaited > 0 || player->frame + 1 == player->progress.frame_count);
}

static bool pick(const player_state *player, double x, double y, pick_hit *picked, fem_vec3 *point)
{
    if (!builder_pick(&player->builder, camera_eye(&player->view), camera_ray(&player->view, x, y),
                      picked))
        return false;
    *point = fem_material_point(&player->playback->states[picked->body], picked->tet, picked->rest);
    return true;
}

bool mouse_grab(player_state *player, double x, double y)
{
    pick_hit picked;
    fem_vec3 point;
    if (!is_present(player) || !pick(player, x, y, &picked, &point))
        return false;
    const fem_body_state *state = &player->playback->states[picked.body];
    if (state->asset.rigid.fixed || state->body->kind == FEM_SURFACE)
        return false;
    double depth = fem_dot(fem_sub(camera_eye(&player->view), point), player->view.back);
    player->grab = (grab_state){.holding = true, .picked = picked, .depth = depth, .goal = point};
    player->dirty = true;
    char command[48];
    snprintf(command, sizeof command, "grab %zu %u", picked.body, picked.node);
    session_send(player->live, command, &point, 1);
    return true;
}

void mouse_drag(player_state *player, double x, double y)
{
    grab_state *grab = &player->grab;
    const fem_run *run = &frame_index_scene(player->frames)->run;
    grab->goal =
        fem_add_scaled(camera_eye(&player->view), grab->depth, camera_ray(&player->view, x, y));
    if (run->has_floor)
        grab->goal.y = fem_max(grab->goal.y, run->floor);
    grab->moved = player->dirty = true;
}

void mouse_release(player_state *player)
{
    if (!player->grab.holding)
        return;
    session_send(player->live, "release", NULL, 0);
    player->grab = (grab_state){0};
    player->dirty = true;
}

void mouse_throw(player_state *player, double x, double y)
{
    if (!is_present(player)) {
        player_notify(player, "Go to the last frame to throw");
        return;
    }
    const camera *view = &player->view;
    const fem_run *run = &frame_index_scene(player->frames)->run;
    fem_vec3 ray = camera_ray(view, x, y);
    fem_vec3 goal = fem_add_scaled(camera_eye(view), view->distance, ray);
    pick_hit picked;
    pick(player, x, y, &picked, &goal);

    double reach = camera_half_height(view), range = THROW_RANGE * reach;
    fem_vec3 from = fem_add_scaled(goal, -range, fem_unit(ray));
    if (run->has_floor)
        from.y = fem_max(from.y, run->floor + reach / 4);
    double flight = range / sqrt(2 * EARTH_GRAVITY * THROW_DROP * reach);
    fem_vec3 velocity =
        fem_add_scaled(fem_scale(fem_sub(goal, from), 1 / flight), -flight / 2, run->gravity);
    session_send(player->live, "throw", (fem_vec3[]){from, velocity}, 2);
}
