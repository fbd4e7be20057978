/* Fabric has a fixed frame, so its translation as a whole is handled here. */
#ifndef SIM_SOLVE_CLOTH_FRAME_H
#define SIM_SOLVE_CLOTH_FRAME_H

#include "solve/island_solver.h"

/* Once a stage has its guess and its target. The guess extrapolates only part of the last motion,
 * to damp the folds; this restores its mean translation, which is known exactly if the piece has no
 * pins or contacts. */
void sim_cloth_predict(const sim_island_solver *solver, sim_piece *piece);

/* Between steps: moves the frame after a piece that has left it, so that floats still resolve its
 * strains. */
void sim_cloth_recentre(sim_piece *piece);

#endif
