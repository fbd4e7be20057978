/* A take: the recording of a live run so far, and the commands that make it again. */
#ifndef FEMVIEW_LIVE_TAKE_H
#define FEMVIEW_LIVE_TAKE_H

#include "live/session.h"

/* `path` without its ".fem"; or, if it is NULL, the first of "take", "take-2" and so on that would
 * replace no file. free() it. */
char *take_stem(const char *path);

/* Writes STEM.fem and STEM.txt, both or neither, up to the last frame that has arrived. */
fem_status take_save(const session *live, const char *stem, fem_error *err);

#endif
