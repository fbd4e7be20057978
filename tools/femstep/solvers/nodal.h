/* Plain operations on one solid's nodes, for the methods beside the default one. */
#ifndef FEMSTEP_SOLVERS_NODAL_H
#define FEMSTEP_SOLVERS_NODAL_H

#include "solvers/island.h"

static inline fem_solid *fem_island_solid(const fem_island *island, size_t index)
{
    return island->movers[island->solids.items[index]].piece->solid;
}

/* Runs the force kernel at these displacements, which fills the elements' slots. */
void fem_nodal_evaluate(const fem_solid *solid, const fem_float4 *displacements, fem_team *team,
                        fem_costs *costs);

/* Adds the slots up to the gradient of the elastic energy. */
void fem_nodal_gather(const fem_solid *solid, fem_float4 *gradient);

/* Leaves of a displacement only what the piece's nodes may do: nothing along a pin, and no rigid
 * motion if its frame floats. */
void fem_nodal_confine(const fem_piece *piece, fem_float4 *displacements);

/* Of inertia, about the frame's origin, with the nodes at u. */
fem_mat3 fem_nodal_moment(const fem_solid *solid);

/* For each node, the projection of its pin, or NULL. */
const fem_float4_mat3 **fem_nodal_pins(const fem_solid *solid, fem_pool *pool);

/* The largest coordinate, in size; NaN if there is one. */
double fem_nodal_largest(const fem_solid *solid, const fem_float4 *vector);

double fem_nodal_dot(const fem_solid *solid, const fem_float4 *a, const fem_float4 *b);

#endif
