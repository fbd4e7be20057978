#include "import/side_file.h"

#include "base/text.h"

#include <libgen.h>
#include <string.h>

/* `file` is absolute, and has no links in it. */
static bool lies_under(const char *file, const char *folder)
{
    char *real = folder ? realpath(folder, NULL) : NULL;
    size_t length = real ? strlen(real) : 0;
    bool under = real && strncmp(file, real, length) == 0 && (length == 1 || file[length] == '/');
    free(real);
    return under;
}

fem_status fem_side_file_check(const char *path, const char *model_path, const char *assets,
                               fem_error *err)
{
    char *real = realpath(path, NULL), *model = fem_format("%s", model_path ? model_path : "");
    fem_status status = FEM_OK;
    if (real && !lies_under(real, dirname(model)) && !lies_under(real, assets))
        status =
            fem_fail(err, FEM_BAD_INPUT,
                     "%.300s lies outside the model's folder: allow it with --assets DIR", real);
    free(real);
    free(model);
    return status;
}
