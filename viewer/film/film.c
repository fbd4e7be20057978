#include "film/film.h"

#include "film/darkroom.h"
#include "film/movie.h"
#include "hud/panels.h"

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

static fem_status print_still(darkroom *room, fem_output *output, fem_error *err)
{
    FEM_TRY(darkroom_open(room, err));
    FEM_TRY(darkroom_print(room, room->wanted->first, err));
    return write_png(output, room->pixels, room->width, room->height, err);
}

/* The squarest grid, or a slightly wider one if that leaves no cell empty. */
static int sheet_columns(int cells)
{
    int columns = (int)ceil(sqrt(cells));
    return cells % columns != 0 && cells % (columns + 1) == 0 ? columns + 1 : columns;
}

static void paste(uint8_t *page, int page_width, int left, int top, const darkroom *room)
{
    for (int y = 0; y < room->height; y++)
        memcpy(page + 3 * ((top + y) * page_width + left), room->pixels + 3 * y * room->width,
               3 * (size_t)room->width);
}

static fem_status print_sheet(darkroom *room, fem_output *output, fem_error *err)
{
    const settings *wanted = room->wanted;
    size_t span = wanted->last - wanted->first;
    int cells = (int)FEM_MIN(wanted->sheet, span + 1);
    int columns = sheet_columns(cells), rows = (cells + columns - 1) / columns;
    int width = room->width,
        height = wanted->height ? room->height : width * 3 / 4 * rows / columns;
    double scale = 0.85 * panels_scale(width, height);
    int strip = FIELDS[wanted->style.colouring].unit ? (int)(LEGEND_ROOM * scale) : 0;
    room->width = (width - strip + GUTTER) / columns - GUTTER;
    room->height = (height + GUTTER) / rows - GUTTER;
    if (FEM_MIN(room->width, room->height) < SMALLEST_CELL)
        return fem_fail(err, FEM_USAGE, "%d frames do not fit in %dx%d: give a larger --size",
                        cells, width, height);
    room->in_sheet = true;
    FEM_TRY(darkroom_open(room, err));
    FEM_TRY(darkroom_survey(room, wanted->first, wanted->last, err));

    size_t size = 3 * (size_t)width * (size_t)height;
    uint8_t *page = memset(FEM_NEW(uint8_t, size), wanted->style.dark ? 0 : 255, size);
    fem_status status = FEM_OK;
    for (int i = 0; i < cells && status == FEM_OK; i++) {
        double share = cells > 1 ? (double)i / (cells - 1) : 0;
        status = darkroom_print(room, wanted->first + (size_t)round(share * (double)span), err);
        paste(page, width, i % columns * (room->width + GUTTER),
              i / columns * (room->height + GUTTER), room);
    }
    if (status == FEM_OK && strip > 0) {
        status = darkroom_print_legend(room, strip, height, scale, err);
        paste(page, width, width - strip, 0, room);
    }
    if (status == FEM_OK)
        status = write_png(output, page, width, height, err);
    free(page);
    return status;
}

static fem_status write_picture(darkroom *room, fem_error *err)
{
    fem_output output;
    room->dithered = true;
    FEM_TRY(fem_output_open(&output, room->wanted->render, FEM_OUTPUT_BINARY, err));
    fem_status status = (room->wanted->sheet ? print_sheet : print_still)(room, &output, err);
    return fem_output_close(&output, status, err);
}

/* Each picture shows the frame nearest to its time; `stride` is frames to the picture. */
static fem_status shoot(darkroom *room, movie *clip, double stride, fem_error *err)
{
    const settings *wanted = room->wanted;
    bool watched = isatty(STDERR_FILENO);
    size_t count = (size_t)((double)(wanted->last - wanted->first) / stride + 1e-6) + 1;
    size_t printed = SIZE_MAX;
    FEM_TRY(darkroom_open(room, err));
    FEM_TRY(darkroom_survey(room, wanted->first, wanted->last, err));
    for (size_t i = 0; i < count; i++) {
        size_t frame = FEM_MIN(wanted->first + (size_t)round((double)i * stride), wanted->last);
        if (frame != printed)
            FEM_TRY(darkroom_print(room, frame, err));
        printed = frame;
        FEM_TRY(movie_add(clip, room->pixels, err));
        if (watched)
            fprintf(stderr, i + 1 < count ? "femview: picture %zu of %zu\r" : "\033[K", i + 1,
                    count);
    }
    return FEM_OK;
}

static fem_status write_video(darkroom *room, const movie_format *format, fem_error *err)
{
    const settings *wanted = room->wanted;
    const fem_scene *scene = reel_scene(room->film);
    /* By default every frame is shown, or every second or third if they come too fast. */
    double arriving = (scene->recorded ? scene->run.fps : 1) * wanted->speed;
    double fps =
        wanted->fps > 0 ? wanted->fps : arriving / ceil(arriving / format->most_fps - 1e-9);
    fps = fem_max(fps, 1e-3);
    movie clip;
    fem_status status = movie_open(&clip, wanted->render, room->width, room->height, fps, err);
    if (status == FEM_OK)
        status = shoot(room, &clip, arriving / fps, err);
    return movie_close(&clip, status, err);
}

static fem_status check_request(const settings *wanted, const movie_format *format, fem_error *err)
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
static fem_status choose_frames(settings *wanted, reel *film, fem_error *err)
{
    size_t count = reel_wait(film, SIZE_MAX).frame_count;
    if (count == 0)
        return reel_failure(film, err);
    size_t *ends[] = {&wanted->first, &wanted->last};
    for (size_t i = 0; i < FEM_COUNT(ends); i++) {
        if (*ends[i] == LAST_FRAME)
            *ends[i] = count - 1;
        if (*ends[i] < count)
            continue;
        FEM_TRY(reel_failure(film, err));
        if (!reel_scene(film)->recorded)
            return fem_fail(err, FEM_BAD_INPUT,
                            "no frames in this stream: pipe it through femstep");
        return fem_fail(err, FEM_BAD_INPUT, "there is no frame %zu: the recording has 0 to %zu",
                        *ends[i], count - 1);
    }
    return FEM_OK;
}

fem_status film_write(settings *wanted, fem_tool *tool)
{
    fem_error *err = &tool->err;
    const movie_format *format = movie_format_of(wanted->render);
    reel *film = NULL;
    FEM_TRY(check_request(wanted, format, err));
    FEM_TRY(reel_open(&film, &tool->in, err));

    darkroom room = {.wanted = wanted, .film = film};
    room.width = wanted->width ? wanted->width : format ? format->width : WIDTH;
    room.height = wanted->height ? wanted->height : format ? format->height : HEIGHT;
    room.passes = wanted->passes ? wanted->passes : format ? MOVING_PASSES : STILL_PASSES;
    fem_status status = choose_frames(wanted, film, err);
    if (status == FEM_OK) {
        settings_adapt(wanted, reel_scene(film));
        status = format ? write_video(&room, format, err) : write_picture(&room, err);
    }
    if (status == FEM_OK)
        status = reel_failure(film, err);
    darkroom_close(&room);
    reel_close(film);
    return status;
}
