/* The error of a pair of forward Euler steps, from the velocities before, between and after them.
 *
 * A step h misses h (v1 - v0) / 2 of the move and (v2 - 2 v1 + v0) / 2 of the velocity. */
#ifndef FEMSTEP_SOLVERS_TRUNCATION_H
#define FEMSTEP_SOLVERS_TRUNCATION_H

#include "world/islands.h"

typedef struct {
    const fem_group *group; /* NULL where no error is wanted */
    size_t count;
    fem_float4 *velocities[3]; /* of frames and nodes, times the root of their mass */
} fem_truncation;

fem_truncation fem_truncation_start(const fem_group *group, fem_pool *pool);

/* Call it before step 0 and before step 1. */
void fem_truncation_note(fem_truncation *truncation, size_t step_number);

/* After both: the larger of the move's relative error, and of the velocity's over 1/60 s. */
double fem_truncation_error(fem_truncation *truncation, double step);

#endif
