/* Posing one implicit stage as a minimisation for each solid, and reading the answer back.
 *
 * With Rayleigh damping alpha M + beta K, the elastic force is taken at z = u + beta d, a little
 * ahead of the motion, which gives the damping force at no extra cost. Over a stage of length tau,
 *
 *   d = (z - base) / (tau + beta),     inertia = (1 / tau + alpha) / (tau + beta)
 *   minimise  elastic(z) + inertia * sum of mass |z - target|^2 / 2
 *
 * where `target` holds the velocity so far and every force that does not depend on z. */
#ifndef FEMSTEP_SOLVERS_STAGE_H
#define FEMSTEP_SOLVERS_STAGE_H

#include "solvers/island.h"

/* Sets each solid's stage, with a guess in z that meets its pins. */
void fem_stage_begin(fem_island *island);

/* Carries u and d on from z. After the last stage, a floating solid's blocks hold the momentum of
 * its nodes relative to its frame. */
void fem_stage_end(fem_island *island);

/* About how the piece is turned at the time of the stage. */
fem_mat3 fem_stage_rotation(const fem_island *island, const fem_mover *mover);

#endif
