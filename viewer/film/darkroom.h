/* Turns frames of a reel into pixels, with no display. */
#ifndef FEMVIEW_FILM_DARKROOM_H
#define FEMVIEW_FILM_DARKROOM_H

#include "hud/canvas.h"
#include "render/headless.h"
#include "render/renderer.h"
#include "settings.h"

typedef struct {
    /* Set by the caller. */
    const settings *wanted;
    reel *film;
    int width, height; /* [pixels] */
    size_t passes;
    bool dithered; /* smoother, but costly to compress */
    bool in_sheet; /* each picture has a caption, and the legend stands apart */

    uint8_t *pixels; /* sRGB, three bytes each, from the top row down */

    double peak; /* of the quantity, in all frames printed */
    headless egl;
    stage shown;
    renderer studio;
    canvas sheet;
    target print;
} darkroom;

/* Call darkroom_close after a failure too. */
fem_status darkroom_open(darkroom *room, fem_error *err);
void darkroom_close(darkroom *room);

/* Sets one range of colours that suits all these frames. */
fem_status darkroom_survey(darkroom *room, size_t first, size_t last, fem_error *err);

/* Fills `pixels`. */
fem_status darkroom_print(darkroom *room, size_t frame, fem_error *err);

/* Makes `pixels` the legend alone, in a strip of this size. No frame can follow. */
fem_status darkroom_print_legend(darkroom *room, int width, int height, double scale,
                                 fem_error *err);

#endif
