/* The window's controls and messages: the timeline, the key guide and notices. */
#ifndef FEMVIEW_WINDOW_UI_H
#define FEMVIEW_WINDOW_UI_H

#include "hud/canvas.h"
#include "window/player.h"

void ui_draw(canvas *hud, const player_state *player);

typedef enum { UI_NOTHING, UI_BUTTON, UI_TRACK } ui_part;

/* What lies at a pixel. */
ui_part ui_part_at(const canvas *hud, const player_state *player, double x, double y);

/* The frame that a column of pixels stands for; out of range beyond the track's ends. */
double ui_frame_at(const canvas *hud, const player_state *player, double x);

#endif
