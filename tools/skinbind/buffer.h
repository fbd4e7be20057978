/* Buffers a recording on disk while its tears are found, since the skins are written before it. */
#ifndef SKINBIND_BUFFER_H
#define SKINBIND_BUFFER_H

#include "body/playback.h"

/* Starts as {0}. */
typedef struct {
    FILE *file;            /* NULL if nothing in the scene can tear, or it is no recording */
    fem_playback playback; /* with every split applied, and no frame */
    fem_status status;     /* of reading the recording, which may be cut short */
    fem_error damage;
} recording_buffer;

fem_status buffer_fill(recording_buffer *buffer, const fem_scene *scene, fem_reader *reader,
                       fem_error *err);

/* Writes the rest of the recording, from the spool if it is there. */
fem_status buffer_forward(recording_buffer *buffer, fem_reader *reader, fem_writer *writer,
                          fem_error *err);
void buffer_free(recording_buffer *buffer);

#endif
