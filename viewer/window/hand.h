/* What the mouse does to a live run. Positions are pixels from the upper left. */
#ifndef FEMVIEW_WINDOW_HAND_H
#define FEMVIEW_WINDOW_HAND_H

#include "window/player.h"

/* Returns false if there is nothing there that can be pulled. */
bool hand_grab(player *show, double x, double y);

/* The held point is pulled across the view, at the depth where it was taken. */
void hand_drag(player *show, double x, double y);
void hand_release(player *show);

/* Lobs a ball at whatever is under the mouse. */
void hand_throw(player *show, double x, double y);

#endif
