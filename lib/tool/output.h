/* Files that appear whole or not at all, and never in the place of an input of another kind. */
#ifndef FEM_TOOL_OUTPUT_H
#define FEM_TOOL_OUTPUT_H

#include "base/status.h"

#include <stdbool.h>
#include <stdio.h>

typedef enum {
    FEM_OUTPUT_TEXT,
    FEM_OUTPUT_BINARY,     /* refused on a terminal, as are all below */
    FEM_OUTPUT_CHECKPOINT, /* on the disk before it is renamed, so whole even after a power cut */
    FEM_OUTPUT_STREAM,     /* may replace an input that is a stream */
    FEM_OUTPUT_RECORDING,  /* a stream that grows in PATH.part, which is kept after a failure */
} fem_output_kind;

typedef struct {
    FILE *file;
    char *name;      /* for messages */
    char *target;    /* what `temporary` replaces */
    char *temporary; /* NULL when writing directly, as to stdout or a device */
    fem_output_kind kind;
    bool renames;    /* or else it is copied into the old file, to keep that one's links or owner */
    int lock;        /* of a recording's `temporary` */
    bool unfinished; /* set by the caller: the recording is valid, but stays in PATH.part */
} fem_output;

/* A NULL path, or "-", is stdout, and /dev/fd/N and its like are that descriptor. A symbolic link
 * is followed. The old file stays until fem_output_close succeeds. */
fem_status fem_output_open(fem_output *output, const char *path, fem_output_kind kind,
                           fem_error *err);

/* Closes the file but leaves it under its temporary name, so that several can be finished before
 * any is published. Reports every write error since the file was opened. */
fem_status fem_output_finish(fem_output *output, fem_error *err);

/* Publishes the file if `status` is FEM_OK and discards it otherwise; returns the outcome. Safe on
 * an output that is still {0}. */
fem_status fem_output_close(fem_output *output, fem_status status, fem_error *err);

/* Whether output to `path` goes to a regular file, and not a descriptor, pipe or device. */
bool fem_output_is_file(const char *path);

/* Where a recording to `path` grows, or NULL if it is written directly. free() it. */
char *fem_output_part_path(const char *path);

/* Whether output to `path`, or to its PATH.part, would touch the existing file `other`. */
bool fem_output_touches(const char *path, const char *other);

#endif
