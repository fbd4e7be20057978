#include "checkpoint/overwrite.h"

#include "base/text.h"
#include "body/playback.h"
#include "tool/output.h"

#include <sys/stat.h>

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

fem_status fem_check_overwrite(const char *path, double time, fem_error *err)
{
    char *part = fem_output_part_path(path);
    if (!part)
        return FEM_OK;
    char *whole = fem_format("%s", path);
    const char *ending = starts_before(whole, time)  ? ""
                         : starts_before(part, time) ? ".part"
                                                     : NULL;
    free(whole);
    free(part);
    if (ending)
        return fem_fail(err, FEM_USAGE,
                        "%s%s has frames from before the checkpoint, which would be lost: give -o "
                        "another name, or remove it",
                        path, ending);
    return FEM_OK;
}
