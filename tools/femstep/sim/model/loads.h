/* The loads that last for one substep: the host's forces, and the placement's torques and timed
 * forces. */
#ifndef SIM_MODEL_LOADS_H
#define SIM_MODEL_LOADS_H

#include "model/piece.h"

/* Adds one to a piece, after those of its placement. */
void sim_load_add(sim_piece *piece, sim_load load);

/* Adds a force at a point that follows these nodes, or at `arm` of a rigid piece. */
void sim_load_add_at(sim_piece *piece, const sim_node_weights *at, fem_vec3 arm, fem_vec3 force);

/* A load that acts for part of the substep is scaled to keep its impulse. With a `step` of
 * infinity, only those act that never end. */
void sim_loads_apply(sim_body *body, double time, double step);

/* Adds their impulse over a solved substep to the sensors. */
void sim_loads_count(sim_piece *piece, double step);
void sim_loads_remove(sim_body *body);

/* Whether one of the placement's starts or ends about this substep. */
bool sim_loads_change(const sim_body *body, double time, double step);

/* The most by which those could speed up the body's centre in this substep [m/s^2]. */
double sim_loads_acceleration(const sim_body *body, double time, double step);

#endif
