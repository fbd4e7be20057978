/* What a stream holds, as a tree that can be printed in either form. */
#ifndef FEMINFO_SUMMARY_H
#define FEMINFO_SUMMARY_H

#include "body/playback.h"

#include <cjson/cJSON.h>

/* Describes the playback at its current frame: numbers totalled over the bodies called `name` (or
 * all, for NULL), then "body_list" and "history". Add to an object, and cJSON_Delete it. */
fem_status summary_make(cJSON *summary, const fem_playback *playback, const char *name,
                        fem_error *err);

#endif
