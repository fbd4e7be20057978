#include "window/player.h"

#include "scene/overlay.h"

#include <stdarg.h>

#define EASING 0.3      /* time constant of the camera [s] */
#define REST_AT_END 0.6 /* before a loop starts again [s] */
#define NOTICE_TIME 3.0 /* [s] */
#define METER_TIME 0.5  /* [s] */
/* How far a live run may be asked ahead, if that is over two frames [s]. */
#define LONGEST_LEAD 0.034

void player_notify(player_state *player, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(player->notice, sizeof player->notice, format, args);
    va_end(args);
    player->notice_left = NOTICE_TIME;
}

size_t player_extent(const player_state *player)
{
    size_t last = player->progress.frame_count - 1;
    return player->progress.ended
               ? last
               : FEM_MAX(last, frame_index_scene(player->frames)->run.planned_frames);
}

static void begin(player_state *player)
{
    const fem_scene *scene = frame_index_scene(player->frames);
    view_settings *wanted = player->wanted;
    settings_adapt(wanted, scene);
    player->begun = player->dirty = true;
    player->focus = settings_focus(wanted, player->frames, 0);
    player->playing &= scene->recorded && !scene->run.is_static;
    if (wanted->frame_given || scene->run.is_static)
        player->awaited = wanted->frame_given ? wanted->first : 1;
}

static void step_live(player_state *player)
{
    if (player->grab.holding && player->grab.moved)
        session_send(player->live, "drag", &player->grab.goal, 1);
    player->grab.moved = false;
    session_step(player->live);
}

void player_go(player_state *player, double frame)
{
    size_t last = player->progress.frame_count - 1;
    player->playing = false;
    player->awaited = 0;
    if (player->live && !player->progress.ended && player->frame == last &&
        frame == (double)last + 1) {
        step_live(player);
        player->awaited = player->live->step_ends.count;
    }
    player->frame = (size_t)fem_clamp(frame, 0, (double)last);
}

void player_reset(player_state *player)
{
    player->frame = player->awaited = 0;
    player->frames_due = 0;
    if (!player->live)
        return;
    builder_free(&player->builder);
    player->playback = NULL;
    player->begun = false;
    player->grab = (grab_state){0};
    player->progress = (index_progress){0};
    player->status = session_restart(player->live, &player->failure);
    player->frames = player->live->frames;
    player->quitting = player->status != FEM_OK;
}

/* The newest frame is shown as soon as it comes. Time that femstep cannot keep up with is dropped,
 * so a slow run plays slowly, and answers the mouse within a couple of frames. */
static void run_live(player_state *player, double rate)
{
    double lead = fem_max(2, floor(LONGEST_LEAD * rate));
    player->frames_due = fem_min(player->frames_due, lead);
    while (player->frames_due >= 1 && (double)session_outstanding(player->live) < lead) {
        step_live(player);
        player->frames_due -= 1;
    }
    player->awaited = player->live->step_ends.count;
}

static void play(player_state *player, double seconds)
{
    size_t last = player->progress.frame_count - 1;
    double rate = frame_index_scene(player->frames)->run.fps * player->wanted->speed;
    player->frames_due += seconds * rate;
    if (player->frame < last) {
        double leap = fem_min(floor(player->frames_due), (double)(last - player->frame));
        player->frame += (size_t)leap;
        player->frames_due = player->frame < last ? player->frames_due - leap : 0;
    } else if (!player->progress.ended) {
        if (player->live)
            run_live(player, rate);
        else
            player->frames_due = fem_min(player->frames_due, 1);
    } else if (player->frames_due > REST_AT_END * rate && player->built_frame == last) {
        player->frames_due = 0;
        player->playing = player->looping && player->status == FEM_OK && !player->live;
        player->frame = player->playing ? 0 : last;
    }
}

static void measure(player_state *player, double seconds, size_t before)
{
    player->meter.seconds += seconds;
    player->meter.frames += player->frame > before ? (double)(player->frame - before) : 0;
    if (player->meter.seconds < METER_TIME || (player->playing && player->meter.frames == 0))
        return;
    player->meter.rate =
        player->meter.frames / frame_index_scene(player->frames)->run.fps / player->meter.seconds;
    player->meter.seconds = player->meter.frames = 0;
}

static void move_camera(player_state *player, double seconds, size_t frame_before)
{
    fem_aabb goal = settings_focus(player->wanted, player->frames, player->frame),
             *now = &player->focus;
    /* A recording's framing is smooth already, so only a change of that framing is eased. */
    if (!player->live && frame_before != player->frame) {
        fem_aabb before = settings_focus(player->wanted, player->frames, frame_before);
        fem_vec3 shift = fem_sub(fem_aabb_centre(goal), fem_aabb_centre(before));
        *now = (fem_aabb){fem_add(now->low, shift), fem_add(now->high, shift)};
    }
    double size = fem_aabb_diagonal(goal);
    double gap = fem_distance(goal.low, now->low) + fem_distance(goal.high, now->high);
    double share = 1 - exp(-seconds / EASING);
    /* The lag is at most a quarter of the box's size, so a fast body stays in the picture. */
    share = gap < 1e-3 * size ? 1 : fem_max(share, 1 - size / 2 / gap);
    /* The camera stays still during a grab, or the goal under the mouse would move. */
    if (!player->grab.holding && gap > 0)
        *now = share == 1
                   ? goal
                   : (fem_aabb){fem_add_scaled(now->low, share, fem_sub(goal.low, now->low)),
                                fem_add_scaled(now->high, share, fem_sub(goal.high, now->high))};

    /* The distance is that of the first view, so that it does not change during an orbit. */
    camera_aim level = player->home;
    level.zoom = player->wanted->aim.zoom;
    player->view = camera_frame(&player->wanted->aim, *now, player->width, player->height);
    player->view.distance = camera_frame(&level, *now, player->width, player->height).distance;
}

void player_advance(player_state *player, double seconds)
{
    bool had_ended = player->progress.ended;
    player->progress = frame_index_poll(player->frames);
    player->notice_left -= seconds;
    if (player->progress.ended && !had_ended)
        player->status = player->live ? session_failure(player->live, &player->failure)
                                      : frame_index_failure(player->frames, &player->failure);
    if (player->progress.frame_count == 0) {
        player->quitting |= player->progress.ended;
        return;
    }
    if (!player->begun)
        begin(player);
    if (player->live)
        session_flush(player->live);

    size_t before = player->frame, last = player->progress.frame_count - 1;
    if (player->awaited > player->frame)
        player->frame = FEM_MIN(player->awaited, last);
    if (player->awaited <= player->frame || player->progress.ended)
        player->awaited = 0;
    if (player->playing)
        play(player, seconds);
    measure(player, seconds, before);
    move_camera(player, seconds, before);

    /* A damaged recording closes the window, unless the user is looking at it. */
    player->quitting |= player->progress.status != FEM_OK && !player->touched && !player->playing &&
                        !player->wanted->frame_given && player->playback;
}

/* Whether the view has moved so far from the draw list's origin that float error would show. */
static bool is_far_from_origin(const player_state *player)
{
    const draw_list *list = &player->builder.list;
    double zoom = list->unit / camera_half_height(&player->view);
    return zoom < 0.5 || zoom > 2 ||
           fem_distance(list->origin, player->view.target) > 8 * list->unit;
}

bool player_rebuild(player_state *player)
{
    if (!player->begun ||
        (!player->dirty && player->built_frame == player->frame && !is_far_from_origin(player)))
        return false;
    fem_aabb focus = settings_focus(player->wanted, player->frames, player->frame);
    view_setup place = {player->view, fem_aabb_centre(focus), settings_ground(player->frames)};
    fem_error err;
    fem_status status = frame_index_seek(player->frames, player->frame, &player->playback, &err);
    if (status == FEM_OK)
        status =
            builder_build(&player->builder, player->playback, &player->wanted->style, &place, &err);
    if (status != FEM_OK) {
        player->status = status;
        player->failure = err;
        player->playback = NULL;
        player->quitting = true;
        return false;
    }
    if (player->grab.holding) {
        const pick_hit *picked = &player->grab.picked;
        overlay_grab(
            &player->builder.list,
            fem_material_point(&player->playback->states[picked->body], picked->tet, picked->rest),
            player->grab.goal);
    }
    player->built_frame = player->frame;
    player->dirty = false;
    return true;
}
