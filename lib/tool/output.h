/* Files that appear whole or not at all. */
#ifndef FEM_TOOL_OUTPUT_H
#define FEM_TOOL_OUTPUT_H

#include "base/status.h"

#include <stdbool.h>
#include <stdio.h>

typedef enum {
    FEM_OUTPUT_TEXT,
    FEM_OUTPUT_BINARY,    /* refused on a terminal */
    FEM_OUTPUT_RECORDING, /* binary; grows in PATH.part, which is kept after a failure */
} fem_output_kind;

typedef struct {
    FILE *file;
    char *name;      /* for messages */
    char *target;    /* what `temporary` is renamed to */
    char *temporary; /* NULL when writing directly, as to stdout or a device */
    fem_output_kind kind;
} fem_output;

/* A NULL path, or "-", is stdout. The old file stays until fem_output_close succeeds. */
fem_status fem_output_open(fem_output *output, const char *path, fem_output_kind kind,
                           fem_error *err);

/* Closes the file but leaves it under its temporary name, so that several can be finished before
 * any is published. Reports every write error since the file was opened. */
fem_status fem_output_finish(fem_output *output, fem_error *err);

/* Publishes the file if `status` is FEM_OK and discards it otherwise; returns the outcome. Safe on
 * an output that is still {0}. */
fem_status fem_output_close(fem_output *output, fem_status status, fem_error *err);

/* A file in $TMPDIR to write and read back, which is gone once it is closed. */
fem_status fem_scratch_open(FILE **file, fem_error *err);

/* Removes the temporary files of all open outputs. Safe in a signal handler. */
void fem_output_discard_all(void);

#endif
