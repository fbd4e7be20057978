#include "output/offscreen.h"

#include "hud/panels.h"

enum {
    SMOOTH_PASSES = 6, /* from this many on, the passes replace multisampling */
    RANGE_FRAMES = 64  /* at most; a peak between them shows in the legend's maximum */
};

fem_status offscreen_open(offscreen_renderer *off, fem_error *err)
{
    off->pixels = FEM_NEW(uint8_t, 3 * (size_t)off->width * (size_t)off->height);
    off->renderer.multisampled = off->passes < SMOOTH_PASSES;
    FEM_TRY(headless_start(&off->egl, err));
    FEM_TRY(renderer_start(&off->renderer, off->height, err));
    return render_target_make(&off->image, off->width, off->height, GL_RGBA8, 0, err);
}

void offscreen_close(offscreen_renderer *off)
{
    canvas_free(&off->hud);
    renderer_free(&off->renderer);
    builder_free(&off->builder);
    headless_stop(&off->egl);
    free(off->pixels);
}

static fem_status build_frame(offscreen_renderer *off, size_t frame, camera *view,
                              const fem_playback **playback, fem_error *err)
{
    fem_aabb focus = settings_focus(off->wanted, off->frames, frame);
    *view = camera_frame(&off->wanted->aim, focus, off->width, off->height);
    FEM_TRY(frame_index_seek(off->frames, frame, playback, err));
    view_setup place = {*view, fem_aabb_centre(focus), settings_ground(off->frames)};
    return builder_build(&off->builder, *playback, &off->wanted->style, &place, err);
}

fem_status offscreen_fix_range(offscreen_renderer *off, size_t first, size_t last, fem_error *err)
{
    const view_style *style = &off->wanted->style;
    if (!FIELDS[style->colouring].unit || style->ranged)
        return FEM_OK;
    size_t steps = FEM_MIN(last - first, RANGE_FRAMES);
    for (size_t i = 0; i <= steps; i++) {
        camera view;
        const fem_playback *playback = NULL;
        size_t frame = first + (last - first) * i / FEM_MAX(steps, 1);
        FEM_TRY(build_frame(off, frame, &view, &playback, err));
    }
    off->builder.range_held = true;
    return FEM_OK;
}

static fem_status annotate(offscreen_renderer *off, const fem_playback *playback, size_t frame,
                           fem_error *err)
{
    bool readout = off->wanted->style.shown[SHOW_READOUT];
    bool legend = off->builder.quantity->unit && !off->in_sheet;
    if (!readout && !legend && !off->in_sheet)
        return FEM_OK;
    FEM_TRY(canvas_begin(&off->hud, off->width, off->height, panels_scale(off->width, off->height),
                         err));
    if (readout)
        panel_readout(&off->hud, playback, frame, NULL);
    else if (off->in_sheet)
        panel_caption(&off->hud, playback, frame);
    if (legend)
        panel_legend(&off->hud, &off->builder);
    canvas_finish(&off->hud);
    return FEM_OK;
}

static fem_status read_pixels(offscreen_renderer *off, fem_error *err)
{
    size_t row = 3 * (size_t)off->width;
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, off->width, off->height, GL_RGB, GL_UNSIGNED_BYTE, off->pixels);
    uint8_t *top = off->pixels, *bottom = off->pixels + row * (size_t)(off->height - 1);
    for (; top < bottom; top += row, bottom -= row)
        for (size_t i = 0; i < row; i++) {
            uint8_t upper = top[i];
            top[i] = bottom[i];
            bottom[i] = upper;
        }
    return gl_check(err);
}

fem_status offscreen_render(offscreen_renderer *off, size_t frame, fem_error *err)
{
    camera view;
    const fem_playback *playback = NULL;
    FEM_TRY(build_frame(off, frame, &view, &playback, err));
    renderer_load(&off->renderer, &off->builder.list);
    for (int pass = 0; pass < (int)off->passes; pass++)
        FEM_TRY(renderer_pass(&off->renderer, &off->builder.list, &view, pass, err));
    renderer_tone_map(&off->renderer, off->image.framebuffer, off->width, off->height,
                      off->dithered);
    FEM_TRY(annotate(off, playback, frame, err));

    off->peak = fem_max(off->peak, off->builder.peak);
    return read_pixels(off, err);
}

fem_status offscreen_render_legend(offscreen_renderer *off, int width, int height, double scale,
                                   fem_error *err)
{
    off->width = width;
    off->height = height;
    off->pixels = fem_resize(off->pixels, (size_t)width * (size_t)height, 3);
    off->builder.peak = off->peak;
    FEM_TRY(render_target_make(&off->image, width, height, GL_RGBA8, 0, err));
    float background = off->wanted->style.dark ? 0 : 1;
    glViewport(0, 0, width, height);
    glClearColor(background, background, background, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    FEM_TRY(canvas_begin(&off->hud, width, height, scale, err));
    panel_legend(&off->hud, &off->builder);
    canvas_finish(&off->hud);
    return read_pixels(off, err);
}
