#include "import/side_file.h"

#include "base/lines.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

/* `file` is absolute, and has no links in it. */
static bool lies_under(const char *file, const char *folder)
{
    char *real = folder ? realpath(folder, NULL) : NULL;
    size_t length = real ? strlen(real) : 0;
    bool under = real && strncmp(file, real, length) == 0 && (length == 1 || file[length] == '/');
    free(real);
    return under;
}

/* free() it. A model named as a descriptor, such as /dev/stdin, is no different from stdin. */
static char *folder_of(const char *model_path)
{
    char *copy = fem_format("%s", model_path ? model_path : "");
    const char *folder = dirname(copy);
    char *real = realpath(folder, NULL);
    bool descriptor = real && (strcmp(real, "/dev") == 0 || lies_under(real, "/dev/fd") ||
                               lies_under(real, "/proc"));
    char *chosen = fem_format("%s", descriptor ? "." : folder);
    free(real);
    free(copy);
    return chosen;
}

fem_status fem_side_file_check(const char *path, const char *model_path, const char *assets,
                               fem_error *err)
{
    char *real = realpath(path, NULL), *folder = folder_of(model_path);
    fem_status status = FEM_OK;
    if (real && !lies_under(real, folder) && !lies_under(real, assets))
        status =
            fem_fail(err, FEM_BAD_INPUT,
                     "%.300s lies outside the model's folder: allow it with --assets DIR", real);
    free(real);
    free(folder);
    return status;
}

fem_status fem_side_file_find(char **found, const char *name, const char *model_path,
                              const char *assets, fem_error *err)
{
    char *slashed = fem_format("%s", name), *own = folder_of(model_path);
    for (char *c = slashed; (c = strchr(c, '\\'));)
        *c = '/';
    const char *const folders[] = {own, assets};
    fem_status status = FEM_OK;
    *found = NULL;
    for (const char *tail = slashed; tail && !*found;) {
        for (size_t i = 0; i < FEM_COUNT(folders) && folders[i] && !*found; i++) {
            char *path =
                tail[0] == '/' ? fem_format("%s", tail) : fem_format("%s/%s", folders[i], tail);
            struct stat about;
            if (stat(path, &about) == 0 && S_ISREG(about.st_mode)) {
                status = fem_side_file_check(path, model_path, assets, err);
                *found = status == FEM_OK ? fem_format("%s", path) : NULL;
            }
            free(path);
        }
        tail = strchr(tail, '/');
        tail = tail ? tail + 1 : NULL;
    }
    free(own);
    free(slashed);
    return status;
}

fem_status fem_side_file_read(fem_text *bytes, const char *name, const char *model_path,
                              const char *assets, fem_error *err)
{
    char *path;
    FEM_TRY(fem_side_file_find(&path, name, model_path, assets, err));
    if (!path)
        return fem_fail(err, FEM_BAD_INPUT, "%.300s is missing", name);
    fem_status status = fem_read_file(bytes, path, err);
    free(path);
    return status;
}
