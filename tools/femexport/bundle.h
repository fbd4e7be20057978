/* The files of one export, which appear together or not at all. */
#ifndef FEMEXPORT_BUNDLE_H
#define FEMEXPORT_BUNDLE_H

#include "sink.h"

#include "base/memory.h"
#include "tool/output.h"

typedef struct {
    const char *path;      /* as given to -o; NULL for stdout */
    char *stem;            /* the path without its extension */
    const char *base_name; /* the stem without its folder: how the files name one another */
    bool lone;             /* a pipe or a device, which can have no files beside it */
    FEM_LIST(fem_output) outputs;
    bool has_side_files;  /* whose names the user did not choose */
    const char *sequence; /* the extension of its numbered frames, if it has any */
    uint64_t size;        /* of the finished files */
} bundle;

void bundle_start(bundle *files, const char *path);

/* Fails unless files can be written beside the output, and can name one another. */
fem_status bundle_need_folder(const bundle *files, fem_error *err);

/* Opens the stem with `suffix` added, or the path itself if `suffix` is NULL. */
fem_status bundle_open(bundle *files, const char *suffix, fem_output_kind kind, sink *out,
                       fem_error *err);

/* Closes one file, and reports any failure to write it. */
fem_status bundle_finish(bundle *files, sink *out, fem_error *err);

/* Publishes all the files if `status` is FEM_OK and discards them otherwise. */
fem_status bundle_close(bundle *files, fem_status status, fem_error *err);

#endif
