/* The critical time step of the explicit integrators. */
#ifndef SIM_SOLVE_STUDY_CRITICAL_STEP_H
#define SIM_SOLVE_STUDY_CRITICAL_STEP_H

#include "solve/island_solver.h"

/* The highest mode of one flex, whose frequency deformation can raise. */
typedef struct {
    double at_rest, now; /* its frequency, with a safety margin [rad/s] */
    fem_float4 *shape, *probe, *gradient;
} sim_highest_mode;

sim_highest_mode sim_highest_mode_start(sim_flex *flex, fem_pool *pool);

/* Updates it for the flex's current shape, by power iteration on finite differences of the
 * forces. */
void sim_highest_mode_update(sim_highest_mode *mode, const sim_piece *piece, int rounds,
                             const fem_threads *threads, sim_stats *stats);

/* The step for a vibration of that frequency, under the body's damping [s]. */
double sim_critical_step(const sim_explicit_method *method, const fem_materials *materials,
                         double frequency);

#endif
