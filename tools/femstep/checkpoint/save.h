/* Writing checkpoints (formats/checkpoint.md). */
#ifndef FEMSTEP_CHECKPOINT_SAVE_H
#define FEMSTEP_CHECKPOINT_SAVE_H

#include "control/control.h"
#include "recorder.h"

typedef struct {
    /* Set by the caller. The recorder keeps its splits, and has written the current frame. */
    const char *path; /* NULL to save nothing */
    size_t every;     /* frames; 0 to go by the clock */
    const fem_simulation *simulation;
    const fem_control *control;
    const fem_recorder *recorder;

    double due; /* on fem_clock */
} fem_saver;

/* Fails now if the file cannot be written later. An earlier one is left as it is. */
fem_status fem_saver_start(fem_saver *saver, fem_error *err);

bool fem_saver_is_due(const fem_saver *saver); /* after a frame */
fem_status fem_saver_save(fem_saver *saver, fem_error *err);

#endif
