#include "window/hand.h"

/* In half heights of the view. A ball is as fast as if it had fallen THROW_DROP on Earth, which
 * looks and hits alike at any scale. */
#define THROW_RANGE 2.0
#define THROW_DROP 8.0
#define EARTH_GRAVITY 9.81

/* The past cannot be changed. */
static bool is_present(const player *show)
{
    return show->live && show->playback && !show->progress.ended &&
           (show->awaited > 0 || show->frame + 1 == show->progress.frame_count);
}

static bool pick(const player *show, double x, double y, stage_spot *spot, fem_vec3 *point)
{
    if (!stage_pick(&show->shown, camera_eye(&show->view), camera_ray(&show->view, x, y), spot))
        return false;
    *point = fem_material_point(&show->playback->states[spot->body], spot->tet, spot->rest);
    return true;
}

bool hand_grab(player *show, double x, double y)
{
    stage_spot spot;
    fem_vec3 point;
    if (!is_present(show) || !pick(show, x, y, &spot, &point))
        return false;
    const fem_body_state *state = &show->playback->states[spot.body];
    if (state->rigid.fixed || state->body->kind == FEM_SURFACE)
        return false;
    double depth = fem_dot(fem_sub(camera_eye(&show->view), point), show->view.back);
    show->hand = (player_hand){.holding = true, .spot = spot, .depth = depth, .goal = point};
    show->restyled = true;
    session_grab(show->live, spot.body, spot.node, point);
    return true;
}

void hand_drag(player *show, double x, double y)
{
    player_hand *hand = &show->hand;
    const fem_run *run = &reel_scene(show->film)->run;
    hand->goal =
        fem_add_scaled(camera_eye(&show->view), hand->depth, camera_ray(&show->view, x, y));
    if (run->has_floor)
        hand->goal.y = fem_max(hand->goal.y, run->floor);
    hand->moved = show->restyled = true;
}

void hand_release(player *show)
{
    if (!show->hand.holding)
        return;
    session_release(show->live);
    show->hand = (player_hand){0};
    show->restyled = true;
}

void hand_throw(player *show, double x, double y)
{
    if (!is_present(show)) {
        player_notify(show, "Go to the last frame to throw");
        return;
    }
    const camera *view = &show->view;
    const fem_run *run = &reel_scene(show->film)->run;
    fem_vec3 ray = camera_ray(view, x, y);
    fem_vec3 goal = fem_add_scaled(camera_eye(view), view->distance, ray);
    stage_spot spot;
    pick(show, x, y, &spot, &goal);

    double reach = camera_reach(view), range = THROW_RANGE * reach;
    fem_vec3 from = fem_add_scaled(goal, -range, fem_unit(ray));
    if (run->has_floor)
        from.y = fem_max(from.y, run->floor + reach / 4);
    double flight = range / sqrt(2 * EARTH_GRAVITY * THROW_DROP * reach);
    session_throw(
        show->live, from,
        fem_add_scaled(fem_scale(fem_sub(goal, from), 1 / flight), -flight / 2, run->gravity));
}
