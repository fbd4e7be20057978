/* The panels drawn over a picture, in the window and in files. */
#ifndef FEMVIEW_HUD_PANELS_H
#define FEMVIEW_HUD_PANELS_H

#include "hud/canvas.h"
#include "scene/builder.h"

#define PANEL_MARGIN 14.0
#define PANEL_RADIUS 8.0
#define LEGEND_ROOM 172.0 /* the widest legend, with its margins */
#define TEXT_SIZE 10.0

extern const rgba COLOUR_PANEL, COLOUR_TEXT, COLOUR_FAINT, COLOUR_ACCENT;

/* Pixels per point for a picture of this size. */
double panels_scale(int width, int height);

/* Time, frame, pieces and top speed, at the upper left. `rate` is one more line, or NULL. */
void panel_readout(canvas *hud, const fem_playback *playback, size_t frame, const char *rate);

/* The frame and its time alone, for a cell of a contact sheet. */
void panel_caption(canvas *hud, const fem_playback *playback, size_t frame);

/* The meaning of the colours, at the upper right, if they show a quantity. */
void panel_legend(canvas *hud, const scene_builder *builder);

typedef struct {
    char text[48];
} label;

/* Three digits, with the SI prefix that suits `scale`, such as "1.25 MPa". The unit "%" multiplies
 * by 100. */
label label_quantity(double value, double scale, const char *unit);

/* Seconds, with enough decimals to tell the frames apart. */
label label_time(double seconds, double fps);

#endif
