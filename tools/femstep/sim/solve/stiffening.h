/* A solid's preconditioner is that of its rest shape, but an element that is crushed, or has flowed
 * flat, is far stiffer. When a solve overshoots, this finds where. */
#ifndef SIM_SOLVE_STIFFENING_H
#define SIM_SOLVE_STIFFENING_H

#include "constraint/island.h"

/* Sets each solver body's `stiffening` at z, by differences of its forces along a few random
 * directions (Bekas, Kokiopoulou and Saad, 2007). It leaves the slots as they were. */
void sim_stiffening_measure(sim_island_solver *solver);

#endif
