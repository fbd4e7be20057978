/* An output file, or a scratch file that can also be read back. The first error is kept, so that a
 * writer need only check once a frame. */
#ifndef FEMEXPORT_SINK_H
#define FEMEXPORT_SINK_H

#include "base/status.h"

#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    uint64_t size; /* bytes so far */
    int failure;   /* the first error number */
} sink;

void sink_write(sink *out, const void *bytes, size_t size);
void sink_print(sink *out, const char *format, ...) FEM_PRINTF(2, 3);

/* Little-endian, as the host is. */
void sink_u32(sink *out, size_t value);

/* A spool is an unlinked file in $TMPDIR, which vanishes however the program ends. */
fem_status spool_open(sink *spool, fem_error *err);

/* Gives zeros after a failure. */
void spool_read(sink *spool, void *bytes, size_t size, uint64_t offset);
void spool_copy(sink *spool, sink *out);
fem_status spool_check(const sink *spool, fem_error *err);
void spool_close(sink *spool);

#endif
