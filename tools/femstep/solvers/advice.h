/* Whether the chosen methods suit the scene, and what to say when they fail. */
#ifndef FEMSTEP_SOLVERS_ADVICE_H
#define FEMSTEP_SOLVERS_ADVICE_H

#include "world/world.h"

/* Refuses a body that they cannot step, and adds any warnings to the world's notes. */
fem_status fem_advice_check(fem_world *world, fem_error *err);

/* The error for a step in which this piece's island had no usable answer. */
fem_status fem_advice_fail(const fem_world *world, const fem_piece *piece, fem_error *err);

/* And for one that left it with energy from nowhere. */
fem_status fem_advice_blow_up(const fem_world *world, const fem_piece *piece, fem_error *err);

#endif
