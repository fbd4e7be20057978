/* Keeps a run with checkpoints from writing over work that it cannot make again. */
#ifndef FEMSTEP_CHECKPOINT_OVERWRITE_H
#define FEMSTEP_CHECKPOINT_OVERWRITE_H

#include "base/status.h"

/* Fails if recording into `path` from `time` [s] on would replace frames from before then. */
fem_status fem_check_overwrite(const char *path, double time, fem_error *err);

#endif
