#include "checkpoint/spare.h"

#include "base/text.h"
#include "body/playback.h"

#include <string.h>
#include <sys/stat.h>

/* The path with its links and dots resolved, as far as it exists; free() it. */
static char *resolve(const char *path)
{
    char *whole = realpath(path, NULL);
    if (whole)
        return whole;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char *folder = fem_format("%.*s.", (int)(name - path), path), *real = realpath(folder, NULL);
    whole = fem_format("%s/%s", real ? real : folder, name);
    free(real);
    free(folder);
    return whole;
}

bool fem_same_file(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    char *first = resolve(a), *second = resolve(b);
    bool same = strcmp(first, second) == 0;
    free(second);
    free(first);
    return same;
}

static bool starts_before(char *path, double time)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    fem_reader reader = {.paths = &path, .path_count = 1};
    fem_scene scene = {0};
    fem_playback playback = {0};
    fem_error ignored;
    bool done = false;
    bool earlier = fem_scene_read(&scene, &reader, &ignored) == FEM_OK && scene.recorded &&
                   fem_playback_start(&playback, &scene, &ignored) == FEM_OK &&
                   fem_playback_next(&playback, &reader, &done, &ignored) == FEM_OK && !done &&
                   playback.frame.time < time;
    fem_playback_free(&playback);
    fem_scene_free(&scene);
    fem_reader_close(&reader);
    return earlier;
}

fem_status fem_spare_earlier_frames(const char *path, double time, fem_error *err)
{
    if (!path || strcmp(path, "-") == 0)
        return FEM_OK;
    char *target = resolve(path), *part = fem_format("%s.part", target);
    const char *ending = starts_before(target, time) ? ""
                         : starts_before(part, time) ? ".part"
                                                     : NULL;
    free(part);
    free(target);
    if (ending)
        return fem_fail(err, FEM_USAGE,
                        "%s%s has frames from before the checkpoint, which would be lost: give -o "
                        "another name, or remove it",
                        path, ending);
    return FEM_OK;
}
