/* A seekable view of the input: the same file opened again, or a copy on disk. */
#ifndef FEMVIEW_INDEX_SEEKABLE_H
#define FEMVIEW_INDEX_SEEKABLE_H

#include "stream/chunk.h"

typedef struct {
    fem_reader reader;
    fem_writer spool; /* its file is NULL if the input itself can seek */
} seekable_input;

/* Call before anything has been read from `input`. Returns false unless it is one plain file. */
bool seekable_reopen(seekable_input *disk, const fem_reader *input);

/* Makes the copy: an unlinked file in $TMPDIR. */
fem_status seekable_make_spool(seekable_input *disk, fem_error *err);

void seekable_close(seekable_input *disk);

#endif
