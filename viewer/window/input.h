/* From GLFW's events to the player. */
#ifndef FEMVIEW_WINDOW_INPUT_H
#define FEMVIEW_WINDOW_INPUT_H

#include "window/ui.h"

#include <GLFW/glfw3.h>

typedef enum { DRAG_NONE, DRAG_ORBIT, DRAG_PAN, DRAG_SCRUB, DRAG_HOLD } drag_kind;

typedef struct {
    player_state *player;
    const canvas *hud;
    bool needs_redraw; /* something has happened that needs drawing */
    bool stood_in;     /* the last key acted by its place, so what it types is ignored */

    double x, y; /* of the mouse [pixels] */
    drag_kind drag;
    int button;    /* that began the drag */
    double travel; /* since then [pixels] */
} input;

/* `state` must last as long as the window. */
void input_attach(input *state, GLFWwindow *window);

#endif
