/* Steering a run by commands: --control. */
#ifndef FEMSTEP_CONTROL_CONTROL_H
#define FEMSTEP_CONTROL_CONTROL_H

#include "control/balls.h"
#include "control/commands.h"
#include "control/mouse_joint.h"
#include "control/staging.h"

/* Starts as {0}. */
typedef struct {
    fem_commands commands;
    size_t frames_due; /* of the last `step` */
    fem_mouse_joint mouse_joint;
    fem_balls balls;
    fem_staging staging;
} fem_control;

/* Obeys commands until one calls for a frame, or sets `*done`. */
fem_status fem_control_await(fem_control *control, fem_simulation *simulation, bool *done,
                             fem_error *err);
void fem_control_free(fem_control *control);

#endif
