/* Keeps the window's picture up to date: quickly while it changes, and then ever finer. */
#ifndef FEMVIEW_WINDOW_PAINTER_H
#define FEMVIEW_WINDOW_PAINTER_H

#include "hud/canvas.h"
#include "render/renderer.h"
#include "window/player.h"

typedef struct {
    renderer studio;
    canvas sheet;
    double scale; /* of the display: pixels to the point */

    camera drawn;
    int passes;        /* in the picture so far */
    bool coarse;       /* it has fewer pixels than the window */
    int draft_passes;  /* of a draft: the picture while it changes */
    double share;      /* of the window's width that a draft has */
    double changed_at; /* on the clock [s] */
} painter;

fem_status painter_start(painter *brush, int height, double scale, fem_error *err);
void painter_free(painter *brush);

/* Draws one more pass if one is due, and then sets `*painted`. */
fem_status painter_refine(painter *brush, player *show, bool *painted, fem_error *err);

/* Puts the picture and all that lies over it in the window's back buffer. */
fem_status painter_present(painter *brush, const player *show, fem_error *err);

#endif
