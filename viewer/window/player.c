#include "window/player.h"

#include "stage/overlay.h"

#include <stdarg.h>

#define EASING 0.3      /* the time that the camera takes to come most of the way [s] */
#define REST_AT_END 0.6 /* before a loop starts again [s] */
#define NOTICE_TIME 3.0 /* [s] */
#define METER_TIME 0.5  /* [s] */
#define LONGEST_LEAD                                                                               \
    0.034 /* how far a live run may be asked ahead, if that is over two frames [s] */

void player_notify(player *show, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(show->notice, sizeof show->notice, format, args);
    va_end(args);
    show->notice_left = NOTICE_TIME;
}

size_t player_extent(const player *show)
{
    size_t last = show->progress.frame_count - 1;
    return show->progress.ended ? last : FEM_MAX(last, reel_scene(show->film)->run.planned_frames);
}

static void begin(player *show)
{
    const fem_scene *scene = reel_scene(show->film);
    settings *wanted = show->wanted;
    settings_adapt(wanted, scene);
    show->begun = show->restyled = true;
    show->subject = settings_subject(wanted, show->film, 0);
    show->playing &= scene->recorded && !scene->run.is_static;
    if (wanted->frame_given || scene->run.is_static)
        show->awaited = wanted->frame_given ? wanted->first : 1;
}

static void step_live(player *show)
{
    if (show->hand.holding && show->hand.moved)
        session_drag(show->live, show->hand.goal);
    show->hand.moved = false;
    session_step(show->live);
}

void player_go(player *show, double frame)
{
    size_t last = show->progress.frame_count - 1;
    show->playing = false;
    show->awaited = 0;
    if (show->live && !show->progress.ended && show->frame == last && frame == (double)last + 1) {
        step_live(show);
        show->awaited = show->live->step_ends.count;
    }
    show->frame = (size_t)fem_clamp(frame, 0, (double)last);
}

void player_reset(player *show)
{
    show->frame = show->awaited = 0;
    show->owed = 0;
    if (!show->live)
        return;
    stage_free(&show->shown);
    show->playback = NULL;
    show->begun = false;
    show->hand = (player_hand){0};
    show->progress = (reel_progress){0};
    show->status = session_restart(show->live, &show->failure);
    show->film = show->live->film;
    show->quitting = show->status != FEM_OK;
}

/* The newest frame is shown as soon as it comes. Time that femstep cannot keep up with is dropped,
 * so a slow run plays slowly, and answers the mouse within a couple of frames. */
static void run_live(player *show, double rate)
{
    double lead = fem_max(2, floor(LONGEST_LEAD * rate));
    show->owed = fem_min(show->owed, lead);
    while (show->owed >= 1 && (double)session_outstanding(show->live) < lead) {
        step_live(show);
        show->owed -= 1;
    }
    show->awaited = show->live->step_ends.count;
}

static void play(player *show, double seconds)
{
    size_t last = show->progress.frame_count - 1;
    double rate = reel_scene(show->film)->run.fps * show->wanted->speed;
    show->owed += seconds * rate;
    if (show->frame < last) {
        double leap = fem_min(floor(show->owed), (double)(last - show->frame));
        show->frame += (size_t)leap;
        show->owed = show->frame < last ? show->owed - leap : 0;
    } else if (!show->progress.ended) {
        if (show->live)
            run_live(show, rate);
        else
            show->owed = fem_min(show->owed, 1);
    } else if (show->owed > REST_AT_END * rate && show->staged_frame == last) {
        show->owed = 0;
        show->playing = show->looping && show->status == FEM_OK && !show->live;
        show->frame = show->playing ? 0 : last;
    }
}

static void measure(player *show, double seconds, size_t before)
{
    show->meter.seconds += seconds;
    show->meter.frames += show->frame > before ? (double)(show->frame - before) : 0;
    if (show->meter.seconds < METER_TIME || (show->playing && show->meter.frames == 0))
        return;
    show->meter.rate = show->meter.frames / reel_scene(show->film)->run.fps / show->meter.seconds;
    show->meter.seconds = show->meter.frames = 0;
}

static void move_camera(player *show, double seconds)
{
    fem_aabb goal = settings_subject(show->wanted, show->film, show->frame), *now = &show->subject;
    double size = fem_length(fem_aabb_size(goal));
    double gap = fem_distance(goal.low, now->low) + fem_distance(goal.high, now->high);
    double share = 1 - exp(-seconds / EASING);
    /* However fast the subject is, it stays in the picture. */
    share = gap < 1e-3 * size ? 1 : fem_max(share, 1 - size / gap);
    /* Under a camera that moved, the point being pulled would run away. */
    if (!show->hand.holding && gap > 0)
        *now = share == 1
                   ? goal
                   : (fem_aabb){fem_add_scaled(now->low, share, fem_sub(goal.low, now->low)),
                                fem_add_scaled(now->high, share, fem_sub(goal.high, now->high))};

    /* The distance is that of the first view, so that it does not change during an orbit. */
    camera_aim level = show->home;
    level.zoom = show->wanted->aim.zoom;
    show->view = camera_frame(&show->wanted->aim, *now, show->width, show->height);
    show->view.distance = camera_frame(&level, *now, show->width, show->height).distance;
}

void player_advance(player *show, double seconds)
{
    bool had_ended = show->progress.ended;
    show->progress = reel_poll(show->film);
    show->notice_left -= seconds;
    if (show->progress.ended && !had_ended)
        show->status = show->live ? session_failure(show->live, &show->failure)
                                  : reel_failure(show->film, &show->failure);
    if (show->progress.frame_count == 0) {
        show->quitting |= show->progress.ended;
        return;
    }
    if (!show->begun)
        begin(show);
    if (show->live)
        session_flush(show->live);

    size_t before = show->frame, last = show->progress.frame_count - 1;
    if (show->awaited > show->frame)
        show->frame = FEM_MIN(show->awaited, last);
    if (show->awaited <= show->frame || show->progress.ended)
        show->awaited = 0;
    if (show->playing)
        play(show, seconds);
    measure(show, seconds, before);
    move_camera(show, seconds);

    /* Whoever has stopped to look at a broken recording keeps it. */
    show->quitting |= show->progress.status != FEM_OK && !show->touched && !show->playing &&
                      !show->wanted->frame_given && show->playback;
}

/* Far from where the stage was set, its single precision would show. */
static bool has_strayed(const player *show)
{
    const scenery *set = &show->shown.set;
    double zoom = set->unit / camera_reach(&show->view);
    return zoom < 0.5 || zoom > 2 || fem_distance(set->origin, show->view.target) > 8 * set->unit;
}

bool player_stage(player *show)
{
    if (!show->begun ||
        (!show->restyled && show->staged_frame == show->frame && !has_strayed(show)))
        return false;
    fem_aabb subject = settings_subject(show->wanted, show->film, show->frame);
    stage_place place = {show->view, fem_aabb_centre(subject), settings_ground(show->film)};
    fem_error err;
    fem_status status = reel_seek(show->film, show->frame, &show->playback, &err);
    if (status == FEM_OK)
        status = stage_set(&show->shown, show->playback, &show->wanted->style, &place, &err);
    if (status != FEM_OK) {
        show->status = status;
        show->failure = err;
        show->playback = NULL;
        show->quitting = true;
        return false;
    }
    if (show->hand.holding) {
        const stage_spot *spot = &show->hand.spot;
        overlay_grab(&show->shown.set,
                     fem_material_point(&show->playback->states[spot->body], spot->tet, spot->rest),
                     show->hand.goal);
    }
    show->staged_frame = show->frame;
    show->restyled = false;
    return true;
}
