#include "output/video.h"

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

/* A GIF counts time in hundredths of a second, and browsers take a delay under 2 for 10. */
static const video_format FORMATS[] = {{".y4m", NULL, 60, HUGE_VAL, 1280, 720},
                                       {".mp4", MP4, 60, HUGE_VAL, 1280, 720},
                                       {".webm", WEBM, 60, HUGE_VAL, 1280, 720},
                                       {".gif", GIF, 30, 50, 640, 360}};

const video_format *video_format_of(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (!extension && (strcmp(path, "-") == 0 || fem_path_descriptor(path) >= 0))
        extension = ".y4m";
    for (size_t i = 0; extension && i < FEM_COUNT(FORMATS); i++)
        if (strcasecmp(extension, FORMATS[i].extension) == 0)
            return &FORMATS[i];
    return NULL;
}

/* ffmpeg gets the open temporary file, so it never parses a user's file name. It truncates and
 * seeks, so any other kind of output goes through a scratch file. */
static fem_status start_encoder(video_writer *video, const char *rate, fem_error *err)
{
    char size[32];
    snprintf(size, sizeof size, "%dx%d", video->width, video->height);
    const char *words[48] = {"ffmpeg",   "-loglevel", "error", "-xerror", "-f",
                             "rawvideo", "-pix_fmt",  "rgb24", "-s",      size,
                             "-r",       rate,        "-i",    "pipe:0",  "-y"};
    size_t count = 0;
    while (words[count])
        count++;
    for (const char *const *word = video->format->encoding; *word; word++)
        words[count++] = *word;
    words[count] = FEM_CHILD_EXTRA_PATH;

    int feed[2];
    FEM_TRY(fem_scratch_open(&video->messages, err));
    if (!video->output.temporary)
        FEM_TRY(fem_scratch_open(&video->encoded, err));
    FEM_TRY(fem_child_pipe(feed, err));
    int log = fileno(video->messages);
    int file = fileno(video->encoded ? video->encoded : video->output.file);
    signal(SIGPIPE, SIG_IGN); /* ffmpeg can end before its pictures do */
    int cause = fem_child_start(&video->encoder, words, (int[]){feed[0], log, log, file}, 0);
    close(feed[0]);
    video->pictures = fdopen(feed[1], "wb");
    if (cause != 0 || !video->pictures)
        return fem_fail(err, FEM_SYSTEM,
                        "cannot run ffmpeg (%s), which %s needs: install it, or write .y4m",
                        strerror(cause ? cause : errno), video->format->extension);
    return FEM_OK;
}

fem_status video_open(video_writer *video, const char *path, int width, int height, double fps,
                      fem_error *err)
{
    *video = (video_writer){.format = video_format_of(path), .width = width, .height = height};
    FEM_TRY(fem_output_open(&video->output, path, FEM_OUTPUT_BINARY, err));
    char rate[48];
    int divisor = fps == round(fps) ? 1 : 1000;
    snprintf(rate, sizeof rate, "%.0f:%d", fps * divisor, divisor);
    if (video->format->encoding)
        return start_encoder(video, rate, err);
    video->pictures = video->output.file;
    fprintf(video->pictures, "YUV4MPEG2 W%d H%d F%s Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n", width,
            height, rate);
    return FEM_OK;
}

static fem_vec3 pixel_at(const video_writer *video, const uint8_t *pixels, int x, int y)
{
    const uint8_t *rgb =
        pixels + 3 * (FEM_MIN(y, video->height - 1) * video->width + FEM_MIN(x, video->width - 1));
    return fem_vec(rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0);
}

/* BT.601 in studio range, which is what YUV4MPEG means, with chroma at half the size. */
static size_t to_planes(video_writer *video, const uint8_t *pixels)
{
    static const fem_vec3 luma = {{65.481, 128.553, 24.966}};
    static const fem_vec3 chroma[] = {{{-37.797, -74.203, 112}}, {{112, -93.786, -18.214}}};
    if (!video->planes)
        video->planes = FEM_NEW(uint8_t, 3 * (size_t)video->width * (size_t)video->height);
    uint8_t *next = video->planes;
    for (int y = 0; y < video->height; y++)
        for (int x = 0; x < video->width; x++)
            *next++ = (uint8_t)(16.5 + fem_dot(luma, pixel_at(video, pixels, x, y)));
    for (int plane = 0; plane < 2; plane++)
        for (int y = 0; y < video->height; y += 2)
            for (int x = 0; x < video->width; x += 2) {
                fem_vec3 sum = {0};
                for (int i = 0; i < 4; i++)
                    sum = fem_add(sum, pixel_at(video, pixels, x + i % 2, y + i / 2));
                *next++ = (uint8_t)(128.5 + fem_dot(chroma[plane], sum) / 4);
            }
    return (size_t)(next - video->planes);
}

fem_status video_add(video_writer *video, const uint8_t *pixels, fem_error *err)
{
    size_t size = 3 * (size_t)video->width * (size_t)video->height;
    if (!video->encoder) {
        fputs("FRAME\n", video->pictures);
        size = to_planes(video, pixels);
        pixels = video->planes;
    }
    if (fwrite(pixels, size, 1, video->pictures) != 1 || fflush(video->pictures) != 0)
        return fem_fail(err, FEM_SYSTEM, "cannot write %s: %s", video->output.name,
                        strerror(errno));
    return FEM_OK;
}

/* ffmpeg can truncate a file and still exit with 0, so any message counts as a failure. */
static fem_status finish_encoder(video_writer *video, fem_status status, fem_error *err)
{
    int ending = fem_child_wait(video->encoder);
    char line[400] = "";
    rewind(video->messages);
    bool has_message = fgets(line, sizeof line, video->messages) != NULL;
    line[strcspn(line, "\r\n")] = '\0';
    if (!has_message && ending == 0)
        return status;
    if (!has_message)
        snprintf(line, sizeof line, "it ended with status %d", ending);
    return fem_fail(err, FEM_SYSTEM, "ffmpeg cannot write %s: %s", video->output.name, line);
}

fem_status video_close(video_writer *video, fem_status status, fem_error *err)
{
    if (video->pictures && video->pictures != video->output.file)
        fclose(video->pictures);
    if (video->encoder)
        status = finish_encoder(video, status, err);
    if (status == FEM_OK && video->encoded &&
        !fem_scratch_copy(fileno(video->encoded), fileno(video->output.file)))
        status =
            fem_fail(err, FEM_SYSTEM, "cannot write %s: %s", video->output.name, strerror(errno));
    if (video->encoded)
        fclose(video->encoded);
    if (video->messages)
        fclose(video->messages);
    free(video->planes);
    status = fem_output_close(&video->output, status, err);
    *video = (video_writer){0};
    return status;
}
