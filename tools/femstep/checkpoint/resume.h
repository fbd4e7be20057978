/* Reading a checkpoint (formats/checkpoint.md): first its scene, and then its state. */
#ifndef FEMSTEP_CHECKPOINT_RESUME_H
#define FEMSTEP_CHECKPOINT_RESUME_H

#include "control/control.h"

/* Starts as {0}. */
typedef struct {
    char *path;
    fem_reader reader;
    fem_chunk chunk;
    size_t body_count;
    sim_settings settings; /* of the run that was saved */
} fem_resumption;

fem_status fem_resume_open(fem_resumption *from, const char *path, fem_scene *scene,
                           fem_balls *balls, fem_error *err);

/* No scene is needed beside the checkpoint, but one that is offered must be the same. Standard
 * input is looked at only if `stdin_free`. */
fem_status fem_resume_compare(const fem_resumption *from, const fem_scene *scene,
                              const fem_balls *balls, fem_reader *input, bool stdin_free,
                              fem_error *err);

/* The world has just started from that scene. `splits` receives the chunks of those that it
 * replays. */
fem_status fem_resume_restore(fem_resumption *from, fem_simulation *simulation,
                              fem_control *control, fem_chunks *splits, fem_error *err);
/* Puts the checkpoint's blasts before those that were asked for, which may repeat them, or be yet
 * to come. Call it before restoring. */
fem_status fem_resume_blasts(const fem_resumption *from, fem_blasts *blasts, double fps,
                             fem_error *err);

void fem_resume_close(fem_resumption *from);

#endif
