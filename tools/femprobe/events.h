/* The breaks and impacts of a recording, as a table. */
#ifndef FEMPROBE_EVENTS_H
#define FEMPROBE_EVENTS_H

#include "body/playback.h"
#include "tool/tool.h"

/* Reads the frames to their end. With a `name`, it lists only what those bodies have a part in. */
fem_status print_events(fem_tool *tool, fem_playback *playback, const char *name);

#endif
