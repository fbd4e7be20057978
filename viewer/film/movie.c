#include "film/movie.h"

#include "base/text.h"
#include "base/vec.h"
#include "tool/child.h"
#include "tool/path.h"
#include "tool/temporary.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Players take small pictures for BT.601 and large ones for BT.709 unless they are told. Chroma
 * needs sides of even length. */
#define TO_YUV                                                                                     \
    "-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",            \
        "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"

static const char *const MP4[] = {TO_YUV,       "-crf", "18",  "-movflags",
                                  "+faststart", "-f",   "mp4", NULL};
static const char *const WEBM[] = {TO_YUV, "-crf", "24", "-b:v", "0", "-f", "webm", NULL};
static const char *const GIF[] = {
    "-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=4", "-f", "gif",
    NULL};

static const movie_format FORMATS[] = {{".y4m", NULL, 60, 1280, 720},
                                       {".mp4", MP4, 60, 1280, 720},
                                       {".webm", WEBM, 60, 1280, 720},
                                       {".gif", GIF, 30, 640, 360}};

const movie_format *movie_format_of(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (!extension && (strcmp(path, "-") == 0 || fem_path_descriptor(path) >= 0))
        extension = ".y4m";
    for (size_t i = 0; extension && i < FEM_COUNT(FORMATS); i++)
        if (strcasecmp(extension, FORMATS[i].extension) == 0)
            return &FORMATS[i];
    return NULL;
}

/* ffmpeg gets the open temporary file, so no name of the user's passes through its parser. It
 * truncates that and seeks in it, so any other output waits in a scratch file. */
static fem_status start_encoder(movie *clip, const char *rate, fem_error *err)
{
    char size[32];
    snprintf(size, sizeof size, "%dx%d", clip->width, clip->height);
    const char *words[48] = {"ffmpeg",   "-loglevel", "error", "-xerror", "-f",
                             "rawvideo", "-pix_fmt",  "rgb24", "-s",      size,
                             "-r",       rate,        "-i",    "pipe:0",  "-y"};
    size_t count = 0;
    while (words[count])
        count++;
    for (const char *const *word = clip->format->encoding; *word; word++)
        words[count++] = *word;
    words[count] = FEM_CHILD_EXTRA_PATH;

    int feed[2];
    FEM_TRY(fem_scratch_open(&clip->complaints, err));
    if (!clip->output.temporary)
        FEM_TRY(fem_scratch_open(&clip->encoded, err));
    FEM_TRY(fem_child_pipe(feed, err));
    int log = fileno(clip->complaints);
    int video = fileno(clip->encoded ? clip->encoded : clip->output.file);
    signal(SIGPIPE, SIG_IGN); /* ffmpeg can end before its pictures do */
    int cause = fem_child_start(&clip->encoder, words, (int[]){feed[0], log, log, video}, 0);
    close(feed[0]);
    clip->pictures = fdopen(feed[1], "wb");
    if (cause != 0 || !clip->pictures)
        return fem_fail(err, FEM_SYSTEM,
                        "cannot run ffmpeg (%s), which %s needs: install it, or write .y4m",
                        strerror(cause ? cause : errno), clip->format->extension);
    return FEM_OK;
}

fem_status movie_open(movie *clip, const char *path, int width, int height, double fps,
                      fem_error *err)
{
    *clip = (movie){.format = movie_format_of(path), .width = width, .height = height};
    FEM_TRY(fem_output_open(&clip->output, path, FEM_OUTPUT_BINARY, err));
    char rate[48];
    int divisor = fps == round(fps) ? 1 : 1000;
    snprintf(rate, sizeof rate, "%.0f:%d", fps * divisor, divisor);
    if (clip->format->encoding)
        return start_encoder(clip, rate, err);
    clip->pictures = clip->output.file;
    fprintf(clip->pictures, "YUV4MPEG2 W%d H%d F%s Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n", width,
            height, rate);
    return FEM_OK;
}

static fem_vec3 pixel_at(const movie *clip, const uint8_t *pixels, int x, int y)
{
    const uint8_t *rgb =
        pixels + 3 * (FEM_MIN(y, clip->height - 1) * clip->width + FEM_MIN(x, clip->width - 1));
    return fem_vec(rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0);
}

/* BT.601 in studio range, which is what YUV4MPEG means, with chroma at half the size. */
static size_t to_planes(movie *clip, const uint8_t *pixels)
{
    static const fem_vec3 luma = {{65.481, 128.553, 24.966}};
    static const fem_vec3 chroma[] = {{{-37.797, -74.203, 112}}, {{112, -93.786, -18.214}}};
    if (!clip->planes)
        clip->planes = FEM_NEW(uint8_t, 3 * (size_t)clip->width * (size_t)clip->height);
    uint8_t *next = clip->planes;
    for (int y = 0; y < clip->height; y++)
        for (int x = 0; x < clip->width; x++)
            *next++ = (uint8_t)(16.5 + fem_dot(luma, pixel_at(clip, pixels, x, y)));
    for (int plane = 0; plane < 2; plane++)
        for (int y = 0; y < clip->height; y += 2)
            for (int x = 0; x < clip->width; x += 2) {
                fem_vec3 sum = {0};
                for (int i = 0; i < 4; i++)
                    sum = fem_add(sum, pixel_at(clip, pixels, x + i % 2, y + i / 2));
                *next++ = (uint8_t)(128.5 + fem_dot(chroma[plane], sum) / 4);
            }
    return (size_t)(next - clip->planes);
}

fem_status movie_add(movie *clip, const uint8_t *pixels, fem_error *err)
{
    size_t size = 3 * (size_t)clip->width * (size_t)clip->height;
    if (!clip->encoder) {
        fputs("FRAME\n", clip->pictures);
        size = to_planes(clip, pixels);
        pixels = clip->planes;
    }
    if (fwrite(pixels, size, 1, clip->pictures) != 1 || fflush(clip->pictures) != 0)
        return fem_fail(err, FEM_SYSTEM, "cannot write %s: %s", clip->output.name, strerror(errno));
    return FEM_OK;
}

/* ffmpeg can lose the end of a file and still exit with 0, but not without a word. */
static fem_status finish_encoder(movie *clip, fem_status status, fem_error *err)
{
    int ending = fem_child_wait(clip->encoder);
    char line[400] = "";
    rewind(clip->complaints);
    bool complained = fgets(line, sizeof line, clip->complaints) != NULL;
    line[strcspn(line, "\r\n")] = '\0';
    if (!complained && ending == 0)
        return status;
    if (!complained)
        snprintf(line, sizeof line, "it ended with status %d", ending);
    return fem_fail(err, FEM_SYSTEM, "ffmpeg cannot write %s: %s", clip->output.name, line);
}

fem_status movie_close(movie *clip, fem_status status, fem_error *err)
{
    if (clip->pictures && clip->pictures != clip->output.file)
        fclose(clip->pictures);
    if (clip->encoder)
        status = finish_encoder(clip, status, err);
    if (status == FEM_OK && clip->encoded &&
        !fem_scratch_copy(fileno(clip->encoded), fileno(clip->output.file)))
        status =
            fem_fail(err, FEM_SYSTEM, "cannot write %s: %s", clip->output.name, strerror(errno));
    if (clip->encoded)
        fclose(clip->encoded);
    if (clip->complaints)
        fclose(clip->complaints);
    free(clip->planes);
    status = fem_output_close(&clip->output, status, err);
    *clip = (movie){0};
    return status;
}
