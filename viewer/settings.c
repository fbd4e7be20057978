#include "settings.h"

#include "index/framing.h"

#include <string.h>

enum { SMALLEST_SIDE = 16, LARGEST_SIDE = 8192 };

static bool parse_index(size_t *frame, const char *text, size_t length)
{
    double number = 0;
    if (length == 4 && strncmp(text, "last", 4) == 0)
        *frame = LAST_FRAME;
    else if (fem_parse_numbers(&number, 1, text, length) && number >= 0 && number <= 0x1p53 &&
             number == floor(number))
        *frame = (size_t)number;
    else
        return false;
    return true;
}

static fem_status parse_frame(const fem_option *option, const char *text, fem_error *err)
{
    view_settings *wanted = option->target;
    size_t length = strcspn(text, ",");
    wanted->frame_range = text[length] != '\0';
    const char *second = wanted->frame_range ? text + length + 1 : text;
    if (!parse_index(&wanted->first, text, length) ||
        !parse_index(&wanted->last, second, strlen(second)) || wanted->first > wanted->last)
        return fem_fail(err, FEM_USAGE,
                        "expected a frame from 0, 'last', or a range such as 10,60");
    return FEM_OK;
}

static fem_status parse_size(const fem_option *option, const char *text, fem_error *err)
{
    view_settings *wanted = option->target;
    size_t length = strcspn(text, "x,"), width = 0, height = 0;
    if (!text[length] || !parse_index(&width, text, length) ||
        !parse_index(&height, text + length + 1, strlen(text + length + 1)) ||
        FEM_MIN(width, height) < SMALLEST_SIDE || FEM_MAX(width, height) > LARGEST_SIDE)
        return fem_fail(err, FEM_USAGE, "expected pixels such as 1280x720, each from %d to %d",
                        SMALLEST_SIDE, LARGEST_SIDE);
    wanted->width = (int)width;
    wanted->height = (int)height;
    return FEM_OK;
}

static fem_status parse_camera(const fem_option *option, const char *text, fem_error *err)
{
    static const struct {
        const char *name;
        double angles[2];
    } sides[] = {{"front", {0, 0}},  {"back", {180, 0}}, {"left", {-90, 0}},
                 {"right", {90, 0}}, {"top", {0, 90}},   {"bottom", {0, -90}}};
    camera_aim *aim = option->target;
    double angles[2];
    size_t side = 0;
    if (FEM_CHOOSE(&side, text, sides, err) == FEM_OK)
        memcpy(angles, sides[side].angles, sizeof angles);
    else if (!fem_parse_numbers(angles, 2, text, strlen(text)) || fabs(angles[1]) > 90)
        return fem_fail_within(err, FEM_USAGE, "expected yaw,pitch (-90 to 90) or a side");
    aim->yaw = angles[0];
    aim->pitch = angles[1];
    return FEM_OK;
}

static fem_status parse_fit(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const names[] = {
        [FIT_AUTO] = "auto", [FIT_ACTION] = "action", [FIT_FRAME] = "frame"};
    return FEM_CHOOSE(option->target, text, names, err);
}

static fem_status parse_colour(const fem_option *option, const char *text, fem_error *err)
{
    view_style *style = option->target;
    size_t length = strcspn(text, ":");
    char *name = fem_format("%.*s", (int)length, text);
    fem_status status = FEM_CHOOSE(&style->colouring, name, FIELDS, err);
    free(name);
    style->ranged = text[length] != '\0';
    if (status != FEM_OK || !style->ranged)
        return status;
    if (!FIELDS[style->colouring].unit)
        return fem_fail(err, FEM_USAGE, "only a quantity, such as stress, takes a range");
    const char *range = text + length + 1;
    if (!fem_parse_numbers(style->range, 2, range, strlen(range)) ||
        !((float)style->range[0] < (float)style->range[1]) || !isfinite((float)style->range[0]) ||
        !isfinite((float)style->range[1]))
        return fem_fail(err, FEM_USAGE, "expected a rising range in SI units, as in stress:0,2e6");
    return FEM_OK;
}

static fem_status parse_show(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const names[] = {[SHOW_CAGE] = "cage",
                                        [SHOW_PINS] = "pins",
                                        [SHOW_CRACKS] = "cracks",
                                        [SHOW_CONTACTS] = "contacts",
                                        [SHOW_READOUT] = "readout"};
    bool *shown = option->target;
    do {
        size_t length = strcspn(text, ","), row = 0;
        char *name = fem_format("%.*s", (int)length, text);
        fem_status status = FEM_CHOOSE(&row, name, names, err);
        free(name);
        FEM_TRY(status);
        shown[row] = true;
        text += length;
    } while (*text++);
    return FEM_OK;
}

static fem_status parse_section(const fem_option *option, const char *text, fem_error *err)
{
    view_style *style = option->target;
    const char *axis = text + (text[0] == '-');
    double n[6] = {0};
    style->section_placed = !(axis[0] >= 'x' && axis[0] <= 'z' && axis[1] == '\0');
    if (!style->section_placed)
        n[3 + axis[0] - 'x'] = axis == text ? 1 : -1;
    else if (!fem_parse_numbers(n, 6, text, strlen(text)))
        return fem_fail(err, FEM_USAGE, "expected x, y, z, -x, -y, -z or px,py,pz,nx,ny,nz");
    style->section_point = fem_vec(n[0], n[1], n[2]);
    style->section_normal = fem_unit(fem_vec(n[3], n[4], n[5]));
    if (!(fem_length(style->section_normal) > 0))
        return fem_fail(err, FEM_USAGE, "the plane's normal is zero");
    return FEM_OK;
}

/* Checks a number or a vector for femstep, and keeps its text unchanged. */
static fem_status pass_value(const fem_option *option, const char *text, fem_error *err)
{
    fem_vec3 value;
    fem_option check = *option;
    check.target = &value;
    *(const char **)option->target = text;
    return (strchr(option->value, ',') ? fem_option_vector : fem_option_real)(&check, text, err);
}

static fem_status check_together(view_settings *wanted, const fem_tool *tool, fem_error *err)
{
    if (!wanted->live && (wanted->gravity_text || wanted->floor_text || wanted->friction_text))
        return fem_fail(err, FEM_USAGE,
                        "--gravity, --floor and --friction need --live; or give them to femstep");
    if (wanted->live && (wanted->render || wanted->sheet || wanted->frame_given))
        return fem_fail(err, FEM_USAGE,
                        "--live needs a window and takes no --render, --sheet or --frame: save the "
                        "run, and render that");
    if (wanted->render && tool->output_path)
        return fem_fail(err, FEM_USAGE, "--render and -o mean the same: give one of them");
    if (!wanted->live && !wanted->render)
        wanted->render = tool->output_path;
    if (!wanted->render && (wanted->sheet || wanted->frame_range))
        return fem_fail(err, FEM_USAGE, "a sheet or a range of frames needs --render FILE");
    if (wanted->fps_text)
        fem_parse_numbers(&wanted->fps, 1, wanted->fps_text, strlen(wanted->fps_text));
    return FEM_OK;
}

fem_status settings_parse(view_settings *wanted, fem_tool *tool, int argc, char **argv)
{
    *wanted =
        (view_settings){.last = LAST_FRAME, .speed = 1, .aim = {.yaw = 28, .pitch = 20, .zoom = 1}};
    view_style *style = &wanted->style;
    const fem_option options[] = {
        {"render", "FILE", "no window: .png .mp4 .gif .webm .y4m, or - (y4m)", fem_option_text,
         .target = &wanted->render},
        {"frame", "N|last|A,B", "the frame to show, or a range for sheet or video", parse_frame,
         .target = wanted, .given = &wanted->frame_given},
        {"sheet", "N", "a contact sheet of N frames", fem_option_count, .target = &wanted->sheet,
         .low = 1, .high = 400},
        {"size", "WxH", "of the picture or window [1280x720]", parse_size, .target = wanted},
        {"quality", "N", "passes a picture [8; 2 in a video]", fem_option_count,
         .target = &wanted->passes, .low = 1, .high = 1024},
        {"speed", "S", "of playing: 0.1 is slow motion [1]", fem_option_positive,
         .target = &wanted->speed, .low = 1e-6, .high = 1e6},
        {"camera", "YAW,PITCH", "degrees, or front, back, left, right, top [28,20]", parse_camera,
         .target = &wanted->aim},
        {"zoom", "Z", "2 is twice as close [1]", fem_option_positive, .target = &wanted->aim.zoom,
         .low = 1e-3, .high = 1e4},
        {"target", "x,y,z", "the point to look at [the bodies' middle]", fem_option_vector,
         .target = &wanted->aim.target, .low = -1e12, .high = 1e12, .given = &wanted->aim.aimed},
        {"fit", "WHAT", "auto, action (the whole path) or frame [auto]", parse_fit,
         .target = &wanted->fit},
        {"colour", "BY[:LO,HI]", "stress, displacement, plastic, speed, piece", parse_colour,
         .target = style},
        {"show", "LIST", "some of cage,pins,cracks,contacts,readout", parse_show,
         .target = style->shown},
        {"section", "PLANE", "cut open at x, y, z or px,py,pz,nx,ny,nz", parse_section,
         .target = style},
        {"explode", "F", "draw pieces apart [0.4 before femstep, else 0]", fem_option_real,
         .target = &style->explode, .high = 100, .given = &wanted->explode_given},
        {"dark", NULL, "a dark background", fem_option_flag, .target = &wanted->style.dark},
        {"live", NULL, "simulate now: grab, throw, save the run (-o)", fem_option_flag,
         .target = &wanted->live},
        {"gravity", "x,y,z", "for --live, as in femstep", pass_value,
         .target = &wanted->gravity_text},
        {"floor", "Y", "for --live, as in femstep", pass_value, .target = &wanted->floor_text},
        {"friction", "MU", "for --live, as in femstep", pass_value,
         .target = &wanted->friction_text},
        {"fps", "N", "frames a second of --live, or of a video", pass_value,
         .target = &wanted->fps_text, .low = 1e-3, .high = 1e6},
        {0}};
    tool->options = options;
    fem_status status = fem_tool_start(tool, argc, argv);
    tool->options = NULL;
    return status == FEM_OK ? check_together(wanted, tool, &tool->err) : status;
}

void settings_adapt(view_settings *wanted, const fem_scene *scene)
{
    if (wanted->explode_given || scene->recorded)
        return;
    for (size_t b = 0; b < scene->bodies.count; b++)
        if (fem_body_has(&scene->bodies.items[b], &fem_cracks_chunk))
            wanted->style.explode = DEFAULT_EXPLODE;
}

fem_aabb settings_focus(const view_settings *wanted, frame_index *frames, size_t frame)
{
    fem_aabb box = wanted->fit == FIT_ACTION  ? fem_aabb_empty()
                   : wanted->fit == FIT_FRAME ? framing_tight(frames, frame)
                   : wanted->live             ? framing_live(frames, frame)
                                              : framing_tracked(frames, frame);
    if (box.low.x > box.high.x)
        box = frame_index_poll(frames).all_focus;
    if (box.low.x > box.high.x)
        return (fem_aabb){fem_vec(-1, -1, -1), fem_vec(1, 1, 1)};
    /* Pieces that are drawn apart move sideways, and up so as to clear the ground. */
    fem_vec3 growth = fem_scale(fem_aabb_size(box), 0.7 * wanted->style.explode);
    box.low = fem_sub(box.low, fem_vec(growth.x / 2, 0, growth.z / 2));
    box.high = fem_add(box.high, fem_vec(growth.x / 2, growth.y, growth.z / 2));
    return box;
}

double settings_ground(frame_index *frames)
{
    const fem_run *run = &frame_index_scene(frames)->run;
    if (run->has_floor)
        return run->floor;
    index_progress progress = frame_index_poll(frames);
    double lowest = fem_min(progress.first_lowest, progress.all_focus.low.y);
    return isfinite(lowest) ? lowest : 0;
}
