/* The files that a model names: textures, buffers, material libraries, the other half of a pair.
 * A model may be a download, so it reads only under its own folder and the one given by --assets,
 * with links resolved. */
#ifndef FEM_IMPORT_SIDE_FILE_H
#define FEM_IMPORT_SIDE_FILE_H

#include "base/text.h"

/* Succeeds if the model at `model_path` (NULL for stdin, whose folder is the working one) may read
 * `path`, or if there is no such file. `assets` may be NULL. */
fem_status fem_side_file_check(const char *path, const char *model_path, const char *assets,
                               fem_error *err);

/* Sets `found` to the regular file that the model means by `name`, or to NULL; free() it. Models
 * often keep the paths of their author's machine, so ever shorter tails of the name are tried, in
 * the model's folder and in `assets`. Fails if the only such file may not be read. */
fem_status fem_side_file_find(char **found, const char *name, const char *model_path,
                              const char *assets, fem_error *err);

/* Finds the file and reads it. One that is missing is a failure. */
fem_status fem_side_file_read(fem_text *bytes, const char *name, const char *model_path,
                              const char *assets, fem_error *err);

#endif
