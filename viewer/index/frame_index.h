/* Random access to the frames of a recording that may still be arriving. A thread reads and checks
 * the input, and notes each frame's offset; a pipe is copied to a scratch file on the way. Memory
 * holds a few frames, and about 100 bytes for each other one. A scene that has not been simulated
 * has one frame. */
#ifndef FEMVIEW_INDEX_FRAME_INDEX_H
#define FEMVIEW_INDEX_FRAME_INDEX_H

#include "index/focus.h"

typedef struct frame_index frame_index;

typedef struct {
    size_t frame_count;  /* whole frames so far */
    bool ended;          /* no more will come */
    fem_status status;   /* how it ended; see frame_index_failure */
    fem_aabb all_focus;  /* union of the focus boxes of those frames */
    size_t first_throw;  /* the first frame with a thrown ball, or SIZE_MAX */
    double first_lowest; /* least y in the first frame, outliers included [m] */
} index_progress;

/* Starts to read `input`, which must outlive the index. */
fem_status frame_index_open(frame_index **opened, fem_reader *input, fem_error *err);

/* Gives up on a pipe that has not ended. Accepts NULL. */
void frame_index_close(frame_index *frames);

index_progress frame_index_poll(frame_index *frames);

/* Returns once there are that many frames, or no more will come. */
index_progress frame_index_wait(frame_index *frames, size_t frame_count);

/* How the input ended, if it has. */
fem_status frame_index_failure(frame_index *frames, fem_error *err);

/* The rest need at least one frame, and `frame` must be one that has arrived. */
const fem_scene *frame_index_scene(const frame_index *frames);

/* The index owns the playback, which is valid until the next call. */
fem_status frame_index_seek(frame_index *frames, size_t frame, const fem_playback **playback,
                            fem_error *err);

frame_focus frame_index_focus(frame_index *frames, size_t frame);

/* The union of the focus boxes of that frame and of the `seconds` before it. */
fem_aabb frame_index_recent(frame_index *frames, size_t frame, double seconds);

/* Writes the recording up to and including `frame`, as a whole stream. */
fem_status frame_index_copy(frame_index *frames, size_t frame, fem_writer *writer, fem_error *err);

#endif
