/* What femview writes with no display: a frame, a contact sheet or a video. */
#ifndef FEMVIEW_FILM_FILM_H
#define FEMVIEW_FILM_FILM_H

#include "settings.h"

/* A recording that is cut short gives its whole frames, and then the failure. */
fem_status film_write(settings *wanted, fem_tool *tool);

#endif
