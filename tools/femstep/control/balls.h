/* Reserved rigid balls, which a recording lists from the start. Each enters the world when it is
 * thrown. */
#ifndef FEMSTEP_CONTROL_BALLS_H
#define FEMSTEP_CONTROL_BALLS_H

#include "simulation.h"

typedef struct {
    uint32_t first, count; /* their bodies in the scene */
    uint32_t next;         /* the one to throw, from 0 */
} fem_balls;

/* Appends them to the scene, with a size and a mass to suit it. */
fem_status fem_balls_add(fem_balls *balls, fem_scene *scene, fem_error *err);

/* When all have been thrown, the one that was thrown longest ago is reused. */
void fem_balls_throw(fem_balls *balls, fem_simulation *simulation, fem_vec3 from,
                     fem_vec3 velocity);

#endif
