/* The parsed options. */
#ifndef FEMVIEW_SETTINGS_H
#define FEMVIEW_SETTINGS_H

#include "index/frame_index.h"
#include "scene/builder.h"
#include "tool/tool.h"

#define LAST_FRAME SIZE_MAX

typedef enum { FIT_AUTO, FIT_ACTION, FIT_FRAME } fit_mode;

typedef struct {
    const char *render; /* the file to write, or NULL for a window */
    bool frame_given, frame_range;
    size_t first, last; /* frames; either may be LAST_FRAME */
    size_t sheet;       /* cells of a contact sheet, or 0 */
    int width, height;  /* [pixels]; 0 for the default */
    size_t passes;      /* 0 for the default */
    double speed;       /* simulated seconds per second */
    double fps;         /* 0 for the default */

    camera_aim aim;
    size_t fit; /* a fit_mode */
    view_style style;
    bool explode_given;

    bool live;
    /* For femstep, as they were typed; NULL where they were not. */
    const char *gravity_text, *floor_text, *friction_text, *fps_text;
} view_settings;

/* Starts the tool with femview's options. */
fem_status settings_parse(view_settings *wanted, fem_tool *tool, int argc, char **argv);

/* Fills in the defaults that depend on what is in the stream. */
void settings_adapt(view_settings *wanted, const fem_scene *scene);

/* What the camera should frame at this frame. Never empty. */
fem_aabb settings_focus(const view_settings *wanted, frame_index *frames, size_t frame);

/* The height of the floor, or else of a ground just beneath the action [m]. */
double settings_ground(frame_index *frames);

#endif
