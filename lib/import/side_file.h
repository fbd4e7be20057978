/* The files that a model names: textures, buffers, material libraries, the other half of a pair.
 * A model may be a download, so it reads only under its own folder and the one given by --assets,
 * with links resolved. */
#ifndef FEM_IMPORT_SIDE_FILE_H
#define FEM_IMPORT_SIDE_FILE_H

#include "base/status.h"

/* Succeeds if the model at `model_path` (NULL for stdin, whose folder is the working one) may read
 * `path`, or if there is no such file. `assets` may be NULL. */
fem_status fem_side_file_check(const char *path, const char *model_path, const char *assets,
                               fem_error *err);

#endif
