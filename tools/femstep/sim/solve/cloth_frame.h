/* The frame of a limp piece does not follow it, so its travel as a whole needs care. */
#ifndef SIM_SOLVE_CLOTH_FRAME_H
#define SIM_SOLVE_CLOTH_FRAME_H

#include "solve/island_solver.h"

/* Once a stage has its guess and its target: a guess falls short of the last motion, to calm the
 * folds, and this gives it back its mean. If nothing holds the piece, that mean is known exactly.
 */
void sim_cloth_predict(const sim_island_solver *solver, const sim_piece *piece);

/* Between steps: moves the frame after a piece that has left it, so that floats still resolve its
 * strains. */
void sim_cloth_recentre(sim_piece *piece);

#endif
