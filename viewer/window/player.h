/* What the window shows, and how that moves on with the clock. It knows nothing of GLFW. */
#ifndef FEMVIEW_WINDOW_PLAYER_H
#define FEMVIEW_WINDOW_PLAYER_H

#include "live/session.h"

typedef struct {
    bool holding;
    stage_spot spot;
    double depth;  /* of the point when it was taken, along the line of sight [m] */
    fem_vec3 goal; /* in the world */
    bool moved;    /* femstep has yet to hear of this goal */
} player_hand;

typedef struct {
    settings *wanted;
    fem_tool *tool;
    session *live; /* or NULL */
    reel *film;
    reel_progress progress;

    bool begun; /* the first frame has arrived */
    bool playing, looping;
    bool touched; /* by any key or button */
    size_t frame;
    size_t awaited; /* a frame to go to when it arrives, or 0 */
    double owed;    /* frames that the clock is ahead by */
    struct {
        double seconds, frames, rate; /* rate is simulated seconds to the second */
    } meter;

    camera_aim home;
    fem_aabb subject;  /* eased toward what should be framed */
    int width, height; /* [pixels] */
    camera view;

    stage shown;
    const fem_playback *playback; /* at the frame on the stage; NULL before the first */
    size_t staged_frame;
    bool restyled; /* the stage must be set again */
    player_hand hand;

    bool guide;
    char notice[sizeof(fem_error)];
    double notice_left; /* [s] */

    bool quitting;
    fem_status status; /* what to exit with; the message is in `failure` */
    fem_error failure;
} player;

/* `seconds` have passed on the clock. */
void player_advance(player *show, double seconds);

/* Sets the stage if it is out of date, and says whether it did. */
bool player_stage(player *show);

/* Goes as near to that frame as there is one, and pauses. Live, one step past the end is made. */
void player_go(player *show, double frame);

/* Starts a live run again, or else goes back to frame 0. */
void player_reset(player *show);

/* A line that shows for a few seconds. */
void player_notify(player *show, const char *format, ...) FEM_PRINTF(2, 3);

/* The last frame that the timeline has room for. */
size_t player_extent(const player *show);

#endif
