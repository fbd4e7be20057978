/* Keeps a run with checkpoints from writing over work that it cannot make again. */
#ifndef FEMSTEP_CHECKPOINT_SPARE_H
#define FEMSTEP_CHECKPOINT_SPARE_H

#include "base/status.h"

#include <stdbool.h>

/* Whether two paths lead to one file, which need not exist yet. False if either is NULL. */
bool fem_same_file(const char *a, const char *b);

/* Fails if recording into `path` from `time` [s] on would replace frames from before then. */
fem_status fem_spare_earlier_frames(const char *path, double time, fem_error *err);

#endif
