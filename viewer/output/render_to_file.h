/* What femview writes with no display: a frame, a contact sheet or a video. */
#ifndef FEMVIEW_OUTPUT_RENDER_TO_FILE_H
#define FEMVIEW_OUTPUT_RENDER_TO_FILE_H

#include "settings.h"

/* A recording that is cut short gives its whole frames, and then the failure. */
fem_status render_to_file(view_settings *wanted, fem_tool *tool);

#endif
