/* What the window draws over the picture: the timeline, the key guide and notices. */
#ifndef FEMVIEW_WINDOW_CHROME_H
#define FEMVIEW_WINDOW_CHROME_H

#include "hud/canvas.h"
#include "window/player.h"

void chrome_draw(canvas *sheet, const player *show);

typedef enum { CHROME_NOTHING, CHROME_BUTTON, CHROME_TRACK } chrome_part;

/* What lies at a pixel. */
chrome_part chrome_part_at(const canvas *sheet, const player *show, double x, double y);

/* The frame that a column of pixels stands for; out of range beyond the track's ends. */
double chrome_frame_at(const canvas *sheet, const player *show, double x);

#endif
