/* Sets one implicit stage up as a minimisation for each flex, and reads the answer back.
 *
 * With Rayleigh damping alpha M + beta K, the elastic force is taken at z = u + beta d, a little
 * ahead of the motion, which gives the damping force at no extra cost. Over a stage of length tau,
 *
 *   d = (z - base) / (tau + beta),     inertia = (1 / tau + alpha) / (tau + beta)
 *   minimise  elastic(z) + inertia * sum of mass |z - target|^2 / 2
 *
 * where `target` holds the velocity so far and every force that does not depend on z. */
#ifndef SIM_SOLVE_STAGE_H
#define SIM_SOLVE_STAGE_H

#include "solve/island_solver.h"

/* Sets each flex's stage, with a guess in z that meets its pins. */
void sim_stage_begin(sim_island_solver *solver);

/* After the last stage's solve, makes the plastic flow at z permanent. */
void sim_plastic_commit(sim_island_solver *solver);

/* Carries u and d on from z. After the last stage, a dynamic flex's blocks hold the momentum of its
 * nodes relative to its frame. */
void sim_stage_end(sim_island_solver *solver);

/* The piece's approximate rotation at the time of the stage. */
fem_mat3 sim_stage_rotation(const sim_island_solver *solver, const sim_solver_body *solver_body);

#endif
