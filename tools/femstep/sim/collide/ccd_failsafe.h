/* The last word on a step of limp sheets: whatever the solver did, they do not pass through each
 * other or themselves (after Bridson, Fedkiw and Anderson, 2002). */
#ifndef SIM_COLLIDE_CCD_FAILSAFE_H
#define SIM_COLLIDE_CCD_FAILSAFE_H

#include "collide/collide.h"

/* What the guard may move of one shape, by vertex. {0} leaves a shape as an obstacle. */
typedef struct {
    const double *mobilities; /* 1 / mass, or 0 where it is held */
    fem_vec3 *shifts;         /* zero at first; receives how far each was moved [m] */
} sim_failsafe_nodes;

/* The shapes stand as at the start of the step, and their velocities, for a step of 1, take them to
 * where they ended. Those with wards must be thin, and have frames that stand still and are not
 * turned. Returns how many crossings were undone. Obstacles are kept out where that is possible. */
size_t sim_ccd_failsafe(const sim_shape *shapes, const sim_failsafe_nodes *wards,
                        size_t shape_count, const fem_threads *threads);

#endif
