/* The frame of a limp piece does not follow it, so its travel as a whole needs care. */
#ifndef FEMSTEP_CLOTH_DRIFT_H
#define FEMSTEP_CLOTH_DRIFT_H

#include "solvers/island.h"

/* Once a stage has its guess and its target: a guess falls short of the last motion, to calm the
 * folds, and this gives it back its mean. If nothing holds the piece, that mean is known exactly.
 */
void fem_drift_guess(const fem_island *island, const fem_piece *piece);

/* Between steps: moves the frame after a piece that has left it, so that floats still resolve its
 * strains. */
void fem_drift_follow(fem_piece *piece);

#endif
