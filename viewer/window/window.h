/* The window, for a recording or a live run. */
#ifndef FEMVIEW_WINDOW_WINDOW_H
#define FEMVIEW_WINDOW_WINDOW_H

#include "settings.h"

/* Returns when it is closed. */
fem_status window_run(view_settings *wanted, fem_tool *tool);

#endif
