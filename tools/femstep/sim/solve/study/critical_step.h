/* How long an explicit step may be. */
#ifndef SIM_SOLVE_STUDY_CRITICAL_STEP_H
#define SIM_SOLVE_STUDY_CRITICAL_STEP_H

#include "solve/island_solver.h"

/* The fastest vibration of one solid, which deformation can make faster. */
typedef struct {
    double at_rest, now; /* its frequency, with room to spare [rad/s] */
    fem_float4 *shape, *probe, *gradient;
} sim_fastest_mode;

sim_fastest_mode sim_fastest_mode_start(sim_flex *flex, fem_pool *pool);

/* Follows it to the solid's present shape, by power iteration on differences of the forces. */
void sim_fastest_mode_update(sim_fastest_mode *fastest, const sim_piece *piece, int rounds,
                             const fem_threads *threads, sim_stats *stats);

/* The step for a vibration of that frequency, under the body's damping [s]. */
double sim_critical_step(const sim_explicit_method *method, const fem_materials *materials,
                         double frequency);

#endif
