/* Keeps a run with checkpoints from writing over work that it cannot make again. */
#ifndef FEMSTEP_CHECKPOINT_SPARE_H
#define FEMSTEP_CHECKPOINT_SPARE_H

#include "base/status.h"

/* Fails if recording into `path` from `time` [s] on would replace frames from before then. */
fem_status fem_spare_earlier_frames(const char *path, double time, fem_error *err);

#endif
