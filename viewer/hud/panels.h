/* What is written over a picture, in the window and in files alike. */
#ifndef FEMVIEW_HUD_PANELS_H
#define FEMVIEW_HUD_PANELS_H

#include "hud/canvas.h"
#include "stage/stage.h"

#define PANEL_MARGIN 14.0
#define PANEL_RADIUS 8.0
#define LEGEND_ROOM 172.0 /* the widest legend, with its margins */
#define TEXT_SIZE 10.0

extern const ink INK_PANEL, INK_TEXT, INK_FAINT, INK_ACCENT;

/* Pixels to the point for a picture of this size. */
double panels_scale(int width, int height);

/* Time, frame, pieces and top speed, at the upper left. `rate` is one more line, or NULL. */
void panel_readout(canvas *sheet, const fem_playback *playback, size_t frame, const char *rate);

/* The frame and its time alone, for a cell of a contact sheet. */
void panel_caption(canvas *sheet, const fem_playback *playback, size_t frame);

/* The meaning of the colours, at the upper right, if they show a quantity. */
void panel_legend(canvas *sheet, const stage *shown);

#endif
