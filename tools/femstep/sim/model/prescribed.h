/* Where moves and paths take the nodes that they grip. */
#ifndef SIM_MODEL_PRESCRIBED_H
#define SIM_MODEL_PRESCRIBED_H

#include "model/boundary.h"

/* The steady motion that stands for a path through one substep. */
typedef struct sim_path_chord {
    double time;
    fem_path_pose start;
    fem_vec3 velocity, spin;
} sim_path_chord;

/* `entry` is a place among the members of the body's `grips`. */
static inline const fem_prescribed_motion *sim_grip_move(const sim_body *body, size_t entry)
{
    const fem_placement *place = &body->placement;
    return &place->moves[place->prescribed[body->grips.members[entry]][1]];
}

/* The placement, followed by all the prescribed motions of one node. */
fem_pose sim_prescribed_pose(const sim_body *body, uint32_t origin, sim_step_time when);

/* The prescribed position of a node. A pin wins over a grip on its axes. */
fem_vec3 sim_prescribed_point(const sim_body *body, uint32_t origin, const fem_pose *pose,
                              fem_vec3 rest);

#endif
