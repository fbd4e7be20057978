/* A recording kept on disk while its tears are found: the skins go before it. */
#ifndef SKINBIND_SPOOL_H
#define SKINBIND_SPOOL_H

#include "body/playback.h"

/* Starts as {0}. */
typedef struct {
    FILE *file;            /* NULL if nothing in the scene can tear, or it is no recording */
    fem_playback playback; /* with every split applied, and no frame */
    fem_status status;     /* of reading the recording, which may be cut short */
    fem_error damage;
} fem_spool;

fem_status fem_spool_fill(fem_spool *spool, const fem_scene *scene, fem_reader *reader,
                          fem_error *err);

/* Writes the rest of the recording, from the spool if it is there. */
fem_status fem_spool_forward(fem_spool *spool, fem_reader *reader, fem_writer *writer,
                             fem_error *err);
void fem_spool_free(fem_spool *spool);

#endif
