/* Plain operations on one solid's nodes, for the methods beside the default one. */
#ifndef SIM_MODEL_NODAL_H
#define SIM_MODEL_NODAL_H

#include "constraint/island.h"

static inline sim_flex *sim_solver_flex(const sim_island_solver *solver, size_t index)
{
    return solver->bodies[solver->flexes.items[index]].piece->flex;
}

/* Runs the force kernel at these displacements, which fills the elements' slots. */
void sim_nodal_evaluate(sim_flex *flex, const fem_float4 *displacements, const fem_threads *threads,
                        sim_stats *stats);

/* Adds the slots up to the gradient of the elastic energy. */
void sim_nodal_gather(const sim_flex *flex, fem_float4 *gradient);

/* Leaves of a displacement only what the piece's nodes may do: nothing along a pin, and no rigid
 * motion if its frame floats. */
void sim_nodal_confine(const sim_piece *piece, fem_float4 *displacements);

/* Of inertia, about the frame's origin, with the nodes at u. */
fem_mat3 sim_nodal_moment(const sim_flex *flex);

/* For each node, the projection of its pin, or NULL. */
const fem_float4_mat3 **sim_nodal_pins(const sim_flex *flex, fem_pool *pool);

/* The largest coordinate, in size; NaN if there is one. */
double sim_nodal_largest(const sim_flex *flex, const fem_float4 *vector);

double sim_nodal_dot(const sim_flex *flex, const fem_float4 *a, const fem_float4 *b);

#endif
