/* The window's playback state, and its advance with the clock. It does not use GLFW. */
#ifndef FEMVIEW_WINDOW_PLAYER_H
#define FEMVIEW_WINDOW_PLAYER_H

#include "live/session.h"

typedef struct {
    bool holding;
    pick_hit picked;
    double depth;  /* of the point when it was taken, along the line of sight [m] */
    fem_vec3 goal; /* in the world */
    bool moved;    /* the goal has not been sent to femstep yet */
} grab_state;

typedef struct {
    view_settings *wanted;
    fem_tool *tool;
    session *live; /* or NULL */
    frame_index *frames;
    index_progress progress;

    bool begun; /* the first frame has arrived */
    bool playing, looping;
    bool touched; /* by any key or button */
    size_t frame;
    size_t awaited;    /* a frame to go to when it arrives, or 0 */
    double frames_due; /* frames by which the clock is ahead */
    struct {
        double seconds, frames, rate; /* rate is simulated seconds per second */
    } meter;

    camera_aim home;
    fem_aabb focus;    /* eased toward what should be framed */
    int width, height; /* [pixels] */
    camera view;

    scene_builder builder;
    const fem_playback *playback; /* at `built_frame`; NULL before the first */
    size_t built_frame;
    bool dirty; /* the draw list must be rebuilt */
    grab_state grab;

    bool guide;
    char notice[sizeof(fem_error)];
    double notice_left; /* [s] */

    bool quitting;
    fem_status status; /* what to exit with; the message is in `failure` */
    fem_error failure;
} player_state;

/* `seconds` have passed on the clock. */
void player_advance(player_state *player, double seconds);

/* Rebuilds the draw list if it is out of date, and says whether it did. */
bool player_rebuild(player_state *player);

/* Goes as near to that frame as there is one, and pauses. Live, one step past the end is made. */
void player_go(player_state *player, double frame);

/* Starts a live run again, or else goes back to frame 0. */
void player_reset(player_state *player);

/* A line that shows for a few seconds. */
void player_notify(player_state *player, const char *format, ...) FEM_PRINTF(2, 3);

/* The last frame that the timeline has room for. */
size_t player_extent(const player_state *player);

/* Grabs the point at a pixel, counted from the upper left. False if nothing there can move. */
bool mouse_grab(player_state *player, double x, double y);

/* The held point is pulled across the view, at the depth where it was taken. */
void mouse_drag(player_state *player, double x, double y);
void mouse_release(player_state *player);

/* Throws a ball at whatever is under the mouse. */
void mouse_throw(player_state *player, double x, double y);

#endif
