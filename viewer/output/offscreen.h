/* Renders frames of a recording into pixels, with no display. */
#ifndef FEMVIEW_OUTPUT_OFFSCREEN_H
#define FEMVIEW_OUTPUT_OFFSCREEN_H

#include "hud/canvas.h"
#include "render/headless.h"
#include "render/renderer.h"
#include "settings.h"

typedef struct {
    /* Set by the caller. */
    const view_settings *wanted;
    frame_index *frames;
    int width, height; /* [pixels] */
    size_t passes;
    bool dithered; /* smoother, but costly to compress */
    bool in_sheet; /* each picture has a caption, and the legend stands apart */

    uint8_t *pixels; /* sRGB, three bytes each, from the top row down */

    double peak; /* of the quantity, over all frames rendered */
    headless egl;
    scene_builder builder;
    scene_renderer renderer;
    canvas hud;
    render_target image;
} offscreen_renderer;

/* Call offscreen_close after a failure too. */
fem_status offscreen_open(offscreen_renderer *off, fem_error *err);
void offscreen_close(offscreen_renderer *off);

/* Fixes one colour range that suits all these frames. */
fem_status offscreen_fix_range(offscreen_renderer *off, size_t first, size_t last, fem_error *err);

/* Fills `pixels`. */
fem_status offscreen_render(offscreen_renderer *off, size_t frame, fem_error *err);

/* Fills `pixels` with the legend alone, in a strip of this size. No frame can follow. */
fem_status offscreen_render_legend(offscreen_renderer *off, int width, int height, double scale,
                                   fem_error *err);

#endif
