#include "window/progressive.h"

#include "base/parallel.h"
#include "window/ui.h"

#include <string.h>

enum { PREVIEW_PASSES = 4, FINE_PASSES = 24, SOFTWARE_PASSES = 6 };

#define DISPLAY_TIME 0.012 /* drawing budget per display refresh [s] */
#define SLOW_PREVIEW 0.07  /* a slower preview gets fewer pixels [s] */
#define MIN_SHARE 0.35
#define SETTLING 0.25 /* how long a picture must be still before it is refined [s] */

fem_status progressive_start(progressive_renderer *pr, int height, fem_error *err)
{
    const char *driver = (const char *)glGetString(GL_RENDERER);
    bool software = driver && (strstr(driver, "llvmpipe") || strstr(driver, "softpipe"));
    *pr =
        (progressive_renderer){.share = 1, .preview_passes = 1, .renderer.multisampled = !software};
    return renderer_start(&pr->renderer, software ? 0 : height, err);
}

void progressive_free(progressive_renderer *pr)
{
    canvas_free(&pr->hud);
    renderer_free(&pr->renderer);
}

static bool same_view(const camera *a, const camera *b)
{
    return a->width == b->width && a->height == b->height && a->distance == b->distance &&
           fem_distance(a->target, b->target) == 0 && fem_distance(a->back, b->back) == 0 &&
           fem_distance(a->right, b->right) == 0;
}

/* Gives up passes and then pixels while drawing is slow, and takes them back while it is fast. */
static void adapt(progressive_renderer *pr, double seconds, int max_passes)
{
    if (seconds > DISPLAY_TIME && pr->preview_passes > 1)
        pr->preview_passes--;
    else if (seconds > SLOW_PREVIEW)
        pr->share = fem_max(pr->share * 0.8, MIN_SHARE);
    else if (seconds < SLOW_PREVIEW / 3 && pr->share < 1)
        pr->share = fem_min(pr->share * 1.3, 1);
    else if (seconds < DISPLAY_TIME / 3 && pr->preview_passes < max_passes)
        pr->preview_passes++;
}

static fem_status preview(progressive_renderer *pr, const player_state *player, int max_passes,
                          fem_error *err)
{
    camera view = pr->drawn = player->view;
    view.width = (int)ceil(view.width * pr->share);
    view.height = (int)ceil(view.height * pr->share);
    pr->coarse = pr->share < 1;
    glFinish(); /* so that waiting for the display is not counted */
    double start = fem_clock();
    for (pr->passes = 0; pr->passes < pr->preview_passes; pr->passes++)
        FEM_TRY(renderer_pass(&pr->renderer, &player->builder.list, &view, pr->passes, err));
    glFinish();
    pr->changed_at = fem_clock();
    adapt(pr, pr->changed_at - start, FEM_MIN(max_passes, PREVIEW_PASSES));
    return FEM_OK;
}

fem_status progressive_refine(progressive_renderer *pr, player_state *player, bool *drew,
                              fem_error *err)
{
    if (!player->playback)
        renderer_drop_textures(&pr->renderer);
    bool rebuilt = player_rebuild(player);
    if (!player->playback)
        return FEM_OK;
    if (rebuilt)
        renderer_load(&pr->renderer, &player->builder.list);
    int most = pr->renderer.multisampled ? FINE_PASSES : SOFTWARE_PASSES;
    most = player->wanted->passes ? (int)player->wanted->passes : most;
    if (rebuilt || !same_view(&pr->drawn, &player->view)) {
        *drew = true;
        return preview(pr, player, most, err);
    }
    /* Between the frames of a slow run, a finer picture would only make it flicker. */
    if (player->playing || fem_clock() - pr->changed_at < SETTLING)
        return FEM_OK;
    if (pr->coarse)
        pr->passes = 0;
    pr->coarse = false;
    if (pr->passes >= most)
        return FEM_OK;
    *drew = true;
    return renderer_pass(&pr->renderer, &player->builder.list, &player->view, pr->passes++, err);
}

fem_status progressive_present(progressive_renderer *pr, const player_state *player, fem_error *err)
{
    if (player->playback) {
        renderer_tone_map(&pr->renderer, 0, player->width, player->height, true);
    } else {
        float grey = player->wanted->style.dark ? 0.2F : 0.84F;
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glViewport(0, 0, player->width, player->height);
        glClearColor(grey, grey, grey, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    }
    /* In a small window the panels shrink, so that the guide still fits. */
    double scale = fem_min(pr->scale, fem_min(player->width / 700.0, player->height / 400.0));
    FEM_TRY(canvas_begin(&pr->hud, player->width, player->height, fem_max(scale, 0.5), err));
    ui_draw(&pr->hud, player);
    canvas_finish(&pr->hud);
    return gl_check(err);
}
