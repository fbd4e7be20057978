/* Writing frames, each as a patch on the one before if much of it is the same. */
#ifndef FEM_BODY_FRAME_WRITER_H
#define FEM_BODY_FRAME_WRITER_H

#include "body/frame.h"
#include "stream/patch.h"

/* Starts as {0}. */
typedef struct {
    fem_chunk whole; /* the last frame that was encoded */
    fem_chunk previous, patch;
    fem_patch_plan plan;
} fem_frame_writer;

void fem_frame_encode(fem_frame_writer *frames, const fem_frame *frame);

/* Writes the frame that was encoded last, once the one before it has been written. `number` counts
 * from time 0. With those two frames it alone decides the bytes, so a resumed run has the same. */
fem_status fem_frame_put(fem_frame_writer *frames, uint64_t number, fem_writer *writer,
                         fem_error *err);
void fem_frame_writer_free(fem_frame_writer *frames);

#endif
