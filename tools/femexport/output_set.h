/* The files of one export, which are committed together or not at all. */
#ifndef FEMEXPORT_OUTPUT_SET_H
#define FEMEXPORT_OUTPUT_SET_H

#include "sink.h"

#include "base/memory.h"
#include "tool/output.h"

typedef struct {
    const char *path;      /* as given to -o; NULL for stdout */
    char *stem;            /* the path without its extension */
    const char *base_name; /* the stem without its folder */
    bool is_stream;        /* a pipe or a device, which can have no side files */
    FEM_LIST(fem_output) outputs;
    bool has_side_files;  /* whose names the user did not choose */
    const char *sequence; /* the extension of its numbered frames, if it has any */
    uint64_t size;        /* of the finished files */
} output_set;

void outputs_start(output_set *files, const char *path);

/* Fails unless side files can be written, and can refer to one another by name. */
fem_status outputs_need_folder(const output_set *files, fem_error *err);

/* Opens the stem with `suffix` added, or the path itself if `suffix` is NULL. */
fem_status outputs_open(output_set *files, const char *suffix, fem_output_kind kind, sink *out,
                        fem_error *err);

/* Closes one file, and reports any failure to write it. */
fem_status outputs_finish(output_set *files, sink *out, fem_error *err);

/* Publishes all the files if `status` is FEM_OK and discards them otherwise. */
fem_status outputs_close(output_set *files, fem_status status, fem_error *err);

/* Commits the finished outputs, or leaves them all open if one would replace a file that the user
 * did not name and femexport did not write. Removes the rest of an earlier sequence. */
fem_status publish_files(output_set *files, fem_error *err);

/* Refuses to replace `path`, for that reason. */
fem_status publish_refuse(const char *path, fem_error *err);

#endif
