#include "window/painter.h"

#include "base/parallel.h"
#include "window/chrome.h"

#include <string.h>

enum { DRAFT_PASSES = 4, FINE_PASSES = 24, SOFTWARE_PASSES = 6 };

#define DISPLAY_TIME 0.012 /* what drawing may take of a display's refresh [s] */
#define SLOW_DRAFT 0.07    /* past this, motion is jerky enough to trade sharpness for [s] */
#define LEAST_SHARE 0.35
#define SETTLING 0.25 /* how long a picture must stand still before it is refined [s] */

fem_status painter_start(painter *brush, int height, double scale, fem_error *err)
{
    const char *driver = (const char *)glGetString(GL_RENDERER);
    bool software = driver && (strstr(driver, "llvmpipe") || strstr(driver, "softpipe"));
    *brush =
        (painter){.scale = scale, .share = 1, .draft_passes = 1, .studio.multisampled = !software};
    return renderer_start(&brush->studio, software ? 0 : height, err);
}

void painter_free(painter *brush)
{
    canvas_free(&brush->sheet);
    renderer_free(&brush->studio);
}

static bool same_view(const camera *a, const camera *b)
{
    return a->width == b->width && a->height == b->height && a->distance == b->distance &&
           fem_distance(a->target, b->target) == 0 && fem_distance(a->back, b->back) == 0 &&
           fem_distance(a->right, b->right) == 0;
}

/* Gives up passes and then pixels while drawing is slow, and takes them back while it is fast. */
static void adapt(painter *brush, double seconds, int most_passes)
{
    if (seconds > DISPLAY_TIME && brush->draft_passes > 1)
        brush->draft_passes--;
    else if (seconds > SLOW_DRAFT)
        brush->share = fem_max(brush->share * 0.8, LEAST_SHARE);
    else if (seconds < SLOW_DRAFT / 3 && brush->share < 1)
        brush->share = fem_min(brush->share * 1.3, 1);
    else if (seconds < DISPLAY_TIME / 3 && brush->draft_passes < most_passes)
        brush->draft_passes++;
}

static fem_status draft(painter *brush, const player *show, int most_passes, fem_error *err)
{
    camera view = brush->drawn = show->view;
    view.width = (int)ceil(view.width * brush->share);
    view.height = (int)ceil(view.height * brush->share);
    brush->coarse = brush->share < 1;
    glFinish(); /* so that waiting for the display is not counted */
    double start = fem_clock();
    for (brush->passes = 0; brush->passes < brush->draft_passes; brush->passes++)
        FEM_TRY(renderer_pass(&brush->studio, &show->shown.set, &view, brush->passes, err));
    glFinish();
    brush->changed_at = fem_clock();
    adapt(brush, brush->changed_at - start, FEM_MIN(most_passes, DRAFT_PASSES));
    return FEM_OK;
}

fem_status painter_refine(painter *brush, player *show, bool *painted, fem_error *err)
{
    if (!show->playback)
        renderer_forget(&brush->studio);
    bool restaged = player_stage(show);
    if (!show->playback)
        return FEM_OK;
    if (restaged)
        renderer_load(&brush->studio, &show->shown.set);
    int most = brush->studio.multisampled ? FINE_PASSES : SOFTWARE_PASSES;
    most = show->wanted->passes ? (int)show->wanted->passes : most;
    if (restaged || !same_view(&brush->drawn, &show->view)) {
        *painted = true;
        return draft(brush, show, most, err);
    }
    /* Between the frames of a slow run, a finer picture would only make it flicker. */
    if (show->playing || fem_clock() - brush->changed_at < SETTLING)
        return FEM_OK;
    if (brush->coarse)
        brush->passes = 0;
    brush->coarse = false;
    if (brush->passes >= most)
        return FEM_OK;
    *painted = true;
    return renderer_pass(&brush->studio, &show->shown.set, &show->view, brush->passes++, err);
}

fem_status painter_present(painter *brush, const player *show, fem_error *err)
{
    if (show->playback) {
        renderer_develop(&brush->studio, 0, show->width, show->height, true);
    } else {
        float grey = show->wanted->style.dark ? 0.2F : 0.84F;
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glViewport(0, 0, show->width, show->height);
        glClearColor(grey, grey, grey, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    }
    /* In a small window the panels shrink, so that the guide still fits. */
    double scale = fem_min(brush->scale, fem_min(show->width / 700.0, show->height / 400.0));
    FEM_TRY(canvas_begin(&brush->sheet, show->width, show->height, fem_max(scale, 0.5), err));
    chrome_draw(&brush->sheet, show);
    canvas_finish(&brush->sheet);
    return gl_check(err);
}
