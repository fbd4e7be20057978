/* Commands that move obstacles, bring in bodies that are absent, and strike bodies. */
#ifndef FEMSTEP_CONTROL_STAGING_H
#define FEMSTEP_CONTROL_STAGING_H

#include "simulation.h"

typedef struct {
    sim_body_id body;
    bool is_moving; /* to this placement, in the frames that are due */
    fem_mat3 rotation;
    fem_vec3 translation;
} fem_obstacle;

typedef struct {
    fem_vec3 offset, velocity; /* added to those of its placement */
    double time;
} fem_entrance;

/* Starts as {0}. */
typedef struct {
    FEM_LIST(fem_obstacle) obstacles; /* all that have ever been moved */
    fem_indices added;
    FEM_LIST(fem_entrance) entrances; /* of those */
} fem_staging;

/* Each fails, with the cause, if there is no such body or the command does not suit it. */
fem_status fem_staging_move(fem_staging *staging, const fem_simulation *simulation,
                            fem_obstacle target, fem_error *err);
fem_status fem_staging_add(fem_staging *staging, fem_simulation *simulation, sim_body_id body,
                           fem_entrance entrance, fem_error *err);
fem_status fem_staging_strike(fem_simulation *simulation, sim_body_id body, fem_vec3 point,
                              fem_vec3 impulse, fem_error *err);

/* Before each frame. `frames` are due, this one included. */
void fem_staging_aim(fem_staging *staging, fem_simulation *simulation, size_t frames);
void fem_staging_free(fem_staging *staging);

#endif
