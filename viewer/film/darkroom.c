#include "film/darkroom.h"

#include "hud/panels.h"

enum {
    SMOOTH_PASSES = 6,   /* from this many on, the passes alone smooth the edges */
    SURVEYED_FRAMES = 64 /* at most; a peak between them shows in the legend's maximum */
};

fem_status darkroom_open(darkroom *room, fem_error *err)
{
    room->pixels = FEM_NEW(uint8_t, 3 * (size_t)room->width * (size_t)room->height);
    room->studio.multisampled = room->passes < SMOOTH_PASSES;
    FEM_TRY(headless_start(&room->egl, err));
    FEM_TRY(renderer_start(&room->studio, room->height, err));
    return target_make(&room->print, room->width, room->height, GL_RGBA8, 0, err);
}

void darkroom_close(darkroom *room)
{
    canvas_free(&room->sheet);
    renderer_free(&room->studio);
    stage_free(&room->shown);
    headless_stop(&room->egl);
    free(room->pixels);
}

static fem_status set_stage(darkroom *room, size_t frame, camera *view,
                            const fem_playback **playback, fem_error *err)
{
    fem_aabb subject = settings_subject(room->wanted, room->film, frame);
    *view = camera_frame(&room->wanted->aim, subject, room->width, room->height);
    FEM_TRY(reel_seek(room->film, frame, playback, err));
    stage_place place = {*view, fem_aabb_centre(subject), settings_ground(room->film)};
    return stage_set(&room->shown, *playback, &room->wanted->style, &place, err);
}

fem_status darkroom_survey(darkroom *room, size_t first, size_t last, fem_error *err)
{
    const stage_style *style = &room->wanted->style;
    if (!FIELDS[style->colouring].unit || style->ranged)
        return FEM_OK;
    size_t steps = FEM_MIN(last - first, SURVEYED_FRAMES);
    for (size_t i = 0; i <= steps; i++) {
        camera view;
        const fem_playback *playback = NULL;
        size_t frame = first + (last - first) * i / FEM_MAX(steps, 1);
        FEM_TRY(set_stage(room, frame, &view, &playback, err));
    }
    room->shown.range_held = true;
    return FEM_OK;
}

static fem_status annotate(darkroom *room, const fem_playback *playback, size_t frame,
                           fem_error *err)
{
    bool readout = room->wanted->style.shown[SHOW_READOUT];
    bool legend = room->shown.quantity->unit && !room->in_sheet;
    if (!readout && !legend && !room->in_sheet)
        return FEM_OK;
    FEM_TRY(canvas_begin(&room->sheet, room->width, room->height,
                         panels_scale(room->width, room->height), err));
    if (readout)
        panel_readout(&room->sheet, playback, frame, NULL);
    else if (room->in_sheet)
        panel_caption(&room->sheet, playback, frame);
    if (legend)
        panel_legend(&room->sheet, &room->shown);
    canvas_finish(&room->sheet);
    return FEM_OK;
}

static fem_status read_pixels(darkroom *room, fem_error *err)
{
    size_t row = 3 * (size_t)room->width;
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, room->width, room->height, GL_RGB, GL_UNSIGNED_BYTE, room->pixels);
    uint8_t *top = room->pixels, *bottom = room->pixels + row * (size_t)(room->height - 1);
    for (; top < bottom; top += row, bottom -= row)
        for (size_t i = 0; i < row; i++) {
            uint8_t upper = top[i];
            top[i] = bottom[i];
            bottom[i] = upper;
        }
    return gl_check(err);
}

fem_status darkroom_print(darkroom *room, size_t frame, fem_error *err)
{
    camera view;
    const fem_playback *playback = NULL;
    FEM_TRY(set_stage(room, frame, &view, &playback, err));
    renderer_load(&room->studio, &room->shown.set);
    for (int pass = 0; pass < (int)room->passes; pass++)
        FEM_TRY(renderer_pass(&room->studio, &room->shown.set, &view, pass, err));
    renderer_develop(&room->studio, room->print.framebuffer, room->width, room->height,
                     room->dithered);
    FEM_TRY(annotate(room, playback, frame, err));

    room->peak = fem_max(room->peak, room->shown.peak);
    return read_pixels(room, err);
}

fem_status darkroom_print_legend(darkroom *room, int width, int height, double scale,
                                 fem_error *err)
{
    room->width = width;
    room->height = height;
    room->pixels = fem_resize(room->pixels, (size_t)width * (size_t)height, 3);
    room->shown.peak = room->peak;
    FEM_TRY(target_make(&room->print, width, height, GL_RGBA8, 0, err));
    float paper = room->wanted->style.dark ? 0 : 1;
    glViewport(0, 0, width, height);
    glClearColor(paper, paper, paper, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    FEM_TRY(canvas_begin(&room->sheet, width, height, scale, err));
    panel_legend(&room->sheet, &room->shown);
    canvas_finish(&room->sheet);
    return read_pixels(room, err);
}
