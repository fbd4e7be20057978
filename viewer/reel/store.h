/* A second way into the input, one that can seek: the same file opened again, or a copy on disk. */
#ifndef FEMVIEW_REEL_STORE_H
#define FEMVIEW_REEL_STORE_H

#include "stream/chunk.h"

typedef struct {
    fem_reader reader;
    fem_writer spool; /* its file is NULL if the input itself can seek */
} store;

/* Call before anything has been read from `input`. Returns false unless it is one plain file. */
bool store_reopen(store *disk, const fem_reader *input);

/* A file in $TMPDIR that has no name, so that nothing is left behind. */
fem_status store_make_spool(store *disk, fem_error *err);

void store_close(store *disk);

#endif
