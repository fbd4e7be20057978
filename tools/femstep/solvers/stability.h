/* How long an explicit step may be. */
#ifndef FEMSTEP_SOLVERS_STABILITY_H
#define FEMSTEP_SOLVERS_STABILITY_H

#include "solvers/island.h"

/* The fastest vibration of one solid, which deformation can make faster. */
typedef struct {
    double at_rest, now; /* its frequency, with room to spare [rad/s] */
    fem_float4 *shape, *probe, *gradient;
} fem_fastest;

fem_fastest fem_fastest_start(const fem_solid *solid, fem_pool *pool);

/* Follows it to the solid's present shape, by power iteration on differences of the forces. */
void fem_fastest_update(fem_fastest *fastest, const fem_piece *piece, int rounds, fem_team *team,
                        fem_costs *costs);

/* The step for a vibration of that frequency, under the body's damping [s]. */
double fem_stable_step(const fem_marching *method, const fem_materials *materials,
                       double frequency);

#endif
