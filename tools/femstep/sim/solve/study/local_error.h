/* The error of a pair of forward Euler steps, from the velocities before, between and after them.
 *
 * The local error of a step h is h (v1 - v0) / 2 in position and (v2 - 2 v1 + v0) / 2 in
 * velocity. */
#ifndef SIM_SOLVE_STUDY_LOCAL_ERROR_H
#define SIM_SOLVE_STUDY_LOCAL_ERROR_H

#include "constraint/island.h"

typedef struct {
    const sim_island *island; /* NULL where no error is wanted */
    size_t count;
    fem_float4 *velocities[3]; /* of frames and nodes, times the root of their mass */
} sim_local_error;

sim_local_error sim_local_error_start(const sim_island *island, fem_pool *pool);

/* Call it before step 0 and before step 1. */
void sim_local_error_sample(sim_local_error *estimator, size_t step_number);

/* After both: the larger of the move's relative error, and of the velocity's over 1/60 s. */
double sim_local_error_estimate(sim_local_error *estimator, double step);

#endif
