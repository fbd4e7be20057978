/* The rigid motion of a flex that is gripped, or pinned so that it can still swing or slide. */
#ifndef SIM_SOLVE_FRAME_PREDICTOR_H
#define SIM_SOLVE_FRAME_PREDICTOR_H

#include "solve/island_solver.h"

/* Finds the rigid motion that best predicts the coming stage and agrees with the pins. It becomes
 * the body's `rigid_velocity`, and moves its frame if that follows: a stiff flex cannot reach a
 * rotation by straight steps. Returns whether the pins alone decide that motion. */
bool sim_frame_predict(const sim_island_solver *solver, sim_solver_body *solver_body);

#endif
