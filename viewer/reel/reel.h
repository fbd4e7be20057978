/* A recording that can be entered at any frame while it is still arriving.
 *
 * A thread reads the input, checks it and notes where each frame lies; a pipe is copied to a
 * temporary file on the way. Memory holds two frames and about a hundred bytes for each other one.
 * A scene that has not been simulated is a reel of one frame. */
#ifndef FEMVIEW_REEL_REEL_H
#define FEMVIEW_REEL_REEL_H

#include "body/playback.h"

typedef struct reel reel;

typedef struct {
    size_t frame_count; /* whole frames so far */
    bool ended;         /* no more will come */
    fem_status status;  /* why, with the message in reel_failure */
    fem_aabb action;    /* around the subjects of all those frames */
    double widest;      /* the longest diagonal of any one subject [m] */
} reel_progress;

/* Starts to read `input`, which must outlive the reel. */
fem_status reel_open(reel **opened, fem_reader *input, fem_error *err);

/* Gives up on a pipe that has not ended. Accepts NULL. */
void reel_close(reel *film);

reel_progress reel_poll(reel *film);

/* Returns once there are that many frames, or no more will come. */
reel_progress reel_wait(reel *film, size_t frame_count);

/* How the input ended, if it has. */
fem_status reel_failure(reel *film, fem_error *err);

/* The rest need at least one frame, and `frame` must be one that has arrived. */
const fem_scene *reel_scene(const reel *film);

/* The playback is the reel's own, and is good until the next call. */
fem_status reel_seek(reel *film, size_t frame, const fem_playback **playback, fem_error *err);

/* The subject of one frame, steadied over the frames around it. */
fem_aabb reel_subject(reel *film, size_t frame);

/* Around the subjects of that frame and of those in the `seconds` before it. */
fem_aabb reel_recent(reel *film, size_t frame, double seconds);

/* The height of the lowest point in the first frame [m]. */
double reel_first_lowest(reel *film);

/* Writes the recording up to and including `frame`, as a whole stream. */
fem_status reel_copy(reel *film, size_t frame, fem_writer *writer, fem_error *err);

#endif
