/* Small dense linear systems. */
#ifndef SIM_LINALG_DENSE_H
#define SIM_LINALG_DENSE_H

#include "base/lanes.h"

/* Solves `size` equations in each lane, given the lower triangle by rows, which is overwritten.
 * Returns the lanes whose matrix is not definite; their answer is 0. */
typedef fem_lane_mask sim_lanes_solver(fem_lanes *restrict triangle, fem_lanes *restrict vector,
                                       size_t size);
FEM_DECLARE_VARIANTS(sim_lanes_solver, sim_lanes_solve);

static inline size_t sim_triangle_at(size_t row, size_t column)
{
    return row >= column ? row * (row + 1) / 2 + column : column * (column + 1) / 2 + row;
}

#endif
