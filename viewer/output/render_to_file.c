#include "output/render_to_file.h"

#include "hud/panels.h"
#include "output/offscreen.h"
#include "output/video.h"

#include <errno.h>
#include <png.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    WIDTH = 1280,
    HEIGHT = 720,
    STILL_PASSES = 8,
    MOVING_PASSES = 2,
    GUTTER = 2,
    SMALLEST_CELL = 8
};

static fem_status write_png(fem_output *output, const uint8_t *pixels, int width, int height,
                            fem_error *err)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = PNG_FORMAT_RGB};
    errno = 0;
    if (!png_image_write_to_stdio(&image, output->file, 0, pixels, 0, NULL))
        return fem_fail(err, FEM_SYSTEM, "cannot write %s: %s", output->name,
                        errno ? strerror(errno) : image.message);
    return FEM_OK;
}

static fem_status render_still(offscreen_renderer *off, fem_output *output, fem_error *err)
{
    FEM_TRY(offscreen_open(off, err));
    FEM_TRY(offscreen_render(off, off->wanted->first, err));
    return write_png(output, off->pixels, off->width, off->height, err);
}

/* The squarest grid, or a slightly wider one if that leaves no cell empty. */
static int sheet_columns(int cells)
{
    int columns = (int)ceil(sqrt(cells));
    return cells % columns != 0 && cells % (columns + 1) == 0 ? columns + 1 : columns;
}

static void paste(uint8_t *page, int page_width, int left, int top, const offscreen_renderer *off)
{
    for (int y = 0; y < off->height; y++)
        memcpy(page + 3 * ((top + y) * page_width + left), off->pixels + 3 * y * off->width,
               3 * (size_t)off->width);
}

static fem_status render_sheet(offscreen_renderer *off, fem_output *output, fem_error *err)
{
    const view_settings *wanted = off->wanted;
    size_t span = wanted->last - wanted->first;
    int cells = (int)FEM_MIN(wanted->sheet, span + 1);
    int columns = sheet_columns(cells), rows = (cells + columns - 1) / columns;
    int width = off->width, height = wanted->height ? off->height : width * 3 / 4 * rows / columns;
    double scale = 0.85 * panels_scale(width, height);
    int strip = FIELDS[wanted->style.colouring].unit ? (int)(LEGEND_ROOM * scale) : 0;
    off->width = (width - strip + GUTTER) / columns - GUTTER;
    off->height = (height + GUTTER) / rows - GUTTER;
    if (FEM_MIN(off->width, off->height) < SMALLEST_CELL)
        return fem_fail(err, FEM_USAGE, "%d frames do not fit in %dx%d: give a larger --size",
                        cells, width, height);
    off->in_sheet = true;
    FEM_TRY(offscreen_open(off, err));
    FEM_TRY(offscreen_fix_range(off, wanted->first, wanted->last, err));

    size_t size = 3 * (size_t)width * (size_t)height;
    uint8_t *page = memset(FEM_NEW(uint8_t, size), wanted->style.dark ? 0 : 255, size);
    fem_status status = FEM_OK;
    for (int i = 0; i < cells && status == FEM_OK; i++) {
        double share = cells > 1 ? (double)i / (cells - 1) : 0;
        status = offscreen_render(off, wanted->first + (size_t)round(share * (double)span), err);
        paste(page, width, i % columns * (off->width + GUTTER),
              i / columns * (off->height + GUTTER), off);
    }
    if (status == FEM_OK && strip > 0) {
        status = offscreen_render_legend(off, strip, height, scale, err);
        paste(page, width, width - strip, 0, off);
    }
    if (status == FEM_OK)
        status = write_png(output, page, width, height, err);
    free(page);
    return status;
}

static fem_status write_picture(offscreen_renderer *off, fem_error *err)
{
    fem_output output;
    off->dithered = true;
    FEM_TRY(fem_output_open(&output, off->wanted->render, FEM_OUTPUT_BINARY, err));
    fem_status status = (off->wanted->sheet ? render_sheet : render_still)(off, &output, err);
    return fem_output_close(&output, status, err);
}

/* Each picture shows the frame nearest to its time; `stride` is frames per picture. */
static fem_status render_video(offscreen_renderer *off, video_writer *video, double stride,
                               fem_error *err)
{
    const view_settings *wanted = off->wanted;
    bool on_terminal = isatty(STDERR_FILENO);
    size_t count = (size_t)((double)(wanted->last - wanted->first) / stride + 1e-6) + 1;
    size_t rendered = SIZE_MAX;
    FEM_TRY(offscreen_open(off, err));
    FEM_TRY(offscreen_fix_range(off, wanted->first, wanted->last, err));
    for (size_t i = 0; i < count; i++) {
        size_t frame = FEM_MIN(wanted->first + (size_t)round((double)i * stride), wanted->last);
        if (frame != rendered)
            FEM_TRY(offscreen_render(off, frame, err));
        rendered = frame;
        FEM_TRY(video_add(video, off->pixels, err));
        if (on_terminal)
            fprintf(stderr, i + 1 < count ? "femview: picture %zu of %zu\r" : "\033[K", i + 1,
                    count);
    }
    return FEM_OK;
}

static fem_status write_video(offscreen_renderer *off, const video_format *format, fem_tool *tool)
{
    fem_error *err = &tool->err;
    const view_settings *wanted = off->wanted;
    const fem_scene *scene = frame_index_scene(off->frames);
    /* By default every frame is shown, or every second or third if they come too fast. */
    double arriving = (scene->recorded ? scene->run.fps : 1) * wanted->speed;
    double fps =
        wanted->fps > 0 ? wanted->fps : arriving / ceil(arriving / format->usual_fps - 1e-9);
    if (fps > format->max_fps)
        fem_tool_note(tool, "browsers slow down a %s of over %g pictures a second, so it has %g",
                      format->extension, format->max_fps, format->max_fps);
    fps = fem_clamp(fps, 1e-3, format->max_fps);
    video_writer video;
    fem_status status = video_open(&video, wanted->render, off->width, off->height, fps, err);
    if (status == FEM_OK)
        status = render_video(off, &video, arriving / fps, err);
    return video_close(&video, status, err);
}

static fem_status check_request(const view_settings *wanted, const video_format *format,
                                fem_error *err)
{
    const char *extension = strrchr(wanted->render, '.');
    if (!format && !(extension && strcasecmp(extension, ".png") == 0))
        return fem_fail(
            err, FEM_USAGE,
            "cannot tell what to write to %s: end it in .png, .mp4, .gif, .webm or .y4m",
            wanted->render);
    if (format && wanted->sheet)
        return fem_fail(err, FEM_USAGE, "a contact sheet is a .png");
    if (!format && !wanted->sheet && wanted->frame_range)
        return fem_fail(err, FEM_USAGE, "a range of frames needs --sheet N, or a video");
    return FEM_OK;
}

/* Waits for the whole recording, since the camera frames all of it. */
static fem_status choose_frames(view_settings *wanted, frame_index *frames, fem_error *err)
{
    size_t count = frame_index_wait(frames, SIZE_MAX).frame_count;
    if (count == 0)
        return frame_index_failure(frames, err);
    size_t *ends[] = {&wanted->first, &wanted->last};
    for (size_t i = 0; i < FEM_COUNT(ends); i++) {
        if (*ends[i] == LAST_FRAME)
            *ends[i] = count - 1;
        if (*ends[i] < count)
            continue;
        FEM_TRY(frame_index_failure(frames, err));
        if (!frame_index_scene(frames)->recorded)
            return fem_fail(err, FEM_BAD_INPUT,
                            "no frames in this stream: pipe it through femstep");
        return fem_fail(err, FEM_BAD_INPUT, "there is no frame %zu: the recording has 0 to %zu",
                        *ends[i], count - 1);
    }
    return FEM_OK;
}

fem_status render_to_file(view_settings *wanted, fem_tool *tool)
{
    fem_error *err = &tool->err;
    const video_format *format = video_format_of(wanted->render);
    frame_index *frames = NULL;
    FEM_TRY(check_request(wanted, format, err));
    FEM_TRY(frame_index_open(&frames, &tool->in, err));

    offscreen_renderer off = {.wanted = wanted, .frames = frames};
    off.width = wanted->width ? wanted->width : format ? format->width : WIDTH;
    off.height = wanted->height ? wanted->height : format ? format->height : HEIGHT;
    off.passes = wanted->passes ? wanted->passes : format ? MOVING_PASSES : STILL_PASSES;
    fem_status status = choose_frames(wanted, frames, err);
    if (status == FEM_OK) {
        settings_adapt(wanted, frame_index_scene(frames));
        status = format ? write_video(&off, format, tool) : write_picture(&off, err);
    }
    if (status == FEM_OK)
        status = frame_index_failure(frames, err);
    offscreen_close(&off);
    frame_index_close(frames);
    return status;
}
