/* The container, every chunk of a body, playback and skinning. */
#include "common/fuzz.h"
#include "fempipe.h"

static void play(const char *path)
{
    fempipe_stream *stream = fempipe_open(path);
    while (fempipe_next(stream))
        for (size_t b = 0; b < fempipe_body_count(stream); b++) {
            fempipe_surface surface;
            if (!fempipe_get_surface(stream, b, &surface))
                break;
            for (size_t i = 0; i < 3 * surface.triangle_count; i++)
                if (surface.triangles[i / 3][i % 3] >= surface.vertex_count)
                    abort();
        }
    if (fempipe_error(stream) && !fempipe_error(stream)[0])
        abort();
    fempipe_close(stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = fuzz_write_stream(data, size);
    fuzz_program(4, (char *[]){"feminfo", "--check", "--json", path, NULL});
    play(path);
    free(path);
    return 0;
}
