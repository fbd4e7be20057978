/* The joints and the glue of a scene's placements. */
#ifndef FEMSTEP_JOINTS_H
#define FEMSTEP_JOINTS_H

#include "simulation.h"

/* Once its bodies are in the world, as they were placed. It lists the ropes in the scene's order.
 * `ids` has each body's id in the world, or is NULL if that is its place in the scene. */
fem_status fem_joints_create(fem_simulation *simulation, const sim_body_id *ids, fem_error *err);

#endif
