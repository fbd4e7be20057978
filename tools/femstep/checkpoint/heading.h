/* The state that belongs to no piece, as a chunk: CKPT in formats/checkpoint.md. */
#ifndef FEMSTEP_CHECKPOINT_HEADING_H
#define FEMSTEP_CHECKPOINT_HEADING_H

#include "control/control.h"

#define FEM_HEADING_TAG "CKPT"

fem_status fem_heading_save(const fem_simulation *simulation, const fem_control *control,
                            fem_writer *writer, fem_error *err);

/* What is needed before the world can start: the settings, and the spare balls. */
fem_status fem_heading_read(sim_settings *settings, fem_balls *balls, const fem_scene *scene,
                            const fem_chunk *chunk, fem_error *err);

/* The rest, for a world that has just started.  */
fem_status fem_heading_restore(fem_simulation *simulation, fem_mouse_joint *hand,
                               const fem_chunk *chunk, fem_error *err);

#endif
