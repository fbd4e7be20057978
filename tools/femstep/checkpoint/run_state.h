/* The state that belongs to no piece, as a chunk: CKPT in formats/checkpoint.md. */
#ifndef FEMSTEP_CHECKPOINT_RUN_STATE_H
#define FEMSTEP_CHECKPOINT_RUN_STATE_H

#include "control/control.h"

#define FEM_RUN_STATE_TAG "CKPT"

fem_status fem_run_state_save(const fem_simulation *simulation, const fem_control *control,
                              fem_writer *writer, fem_error *err);

/* What is needed before the world can start: the settings, and the reserved balls. */
fem_status fem_run_state_read(sim_settings *settings, fem_balls *balls, const fem_scene *scene,
                              const fem_chunk *chunk, fem_error *err);

/* The rest, for a world that has just started.  */
fem_status fem_run_state_restore(fem_simulation *simulation, fem_control *control,
                                 const fem_chunk *chunk, fem_error *err);

fem_status fem_run_state_blasts(fem_blasts *blasts, const fem_chunk *chunk, double fps,
                                fem_error *err);

#endif
