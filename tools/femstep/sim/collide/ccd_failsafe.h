/* The CCD fail-safe for cloth, run after the solver: it removes the crossings that remain, by
 * impulses and then by impact zones (after Bridson, Fedkiw and Anderson, 2002). */
#ifndef SIM_COLLIDE_CCD_FAILSAFE_H
#define SIM_COLLIDE_CCD_FAILSAFE_H

#include "collide/collide.h"

/* The vertices of one shape that the fail-safe may move. {0} makes the shape an obstacle. */
typedef struct {
    const double *inverse_masses; /* 0 where the vertex is fixed [1/kg] */
    fem_vec3 *shifts;             /* zero at first; receives how far each was moved [m] */
    bool is_tangled;              /* set if it already passes through something, */
    fem_vec3 tangle;              /* at about this point of the world */
} sim_failsafe_nodes;

/* The shapes are as at the start of the step, with velocities that reach its end in unit time.
 * Movable ones must be thin, with frames at rest and unrotated. Returns the number of crossings
 * removed. Those with obstacles are removed where that is possible. */
size_t sim_ccd_failsafe(sim_shape *shapes, sim_failsafe_nodes *nodes, size_t shape_count,
                        const fem_threads *threads);

#endif
