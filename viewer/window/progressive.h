/* Progressive rendering: a fast preview while the picture changes, then more passes. */
#ifndef FEMVIEW_WINDOW_PROGRESSIVE_H
#define FEMVIEW_WINDOW_PROGRESSIVE_H

#include "hud/canvas.h"
#include "render/renderer.h"
#include "window/player.h"

typedef struct {
    scene_renderer renderer;
    canvas hud;
    double scale; /* set by the caller: the display's pixels per point */

    camera drawn;
    int passes;         /* in the picture so far */
    bool coarse;        /* it has fewer pixels than the window */
    int preview_passes; /* passes in a preview */
    double share;       /* a preview's width over the window's */
    double changed_at;  /* on the clock [s] */
} progressive_renderer;

fem_status progressive_start(progressive_renderer *pr, int height, fem_error *err);
void progressive_free(progressive_renderer *pr);

/* Draws one more pass if one is due, and then sets `*drew`. */
fem_status progressive_refine(progressive_renderer *pr, player_state *player, bool *drew,
                              fem_error *err);

/* Puts the picture and the UI in the window's back buffer. */
fem_status progressive_present(progressive_renderer *pr, const player_state *player,
                               fem_error *err);

#endif
