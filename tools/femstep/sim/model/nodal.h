/* Plain vector operations on one flex's nodes, for the code outside the default solver's passes. */
#ifndef SIM_MODEL_NODAL_H
#define SIM_MODEL_NODAL_H

#include "model/piece.h"
#include "model/stats.h"

/* Runs the force kernel at these displacements, which fills the elements' slots. */
void sim_nodal_evaluate(sim_flex *flex, const fem_float4 *displacements, const fem_threads *threads,
                        sim_stats *stats);

/* The elastic energy of a solid at u [J]. It overwrites the slots. */
double sim_nodal_energy(const sim_flex *flex, const fem_threads *threads);

/* Adds the slots up to the gradient of the elastic energy. */
void sim_nodal_gather(const sim_flex *flex, fem_float4 *gradient);

/* Projects a displacement onto the admissible ones: none along a pin, and no rigid motion if the
 * piece is dynamic. */
void sim_nodal_project(const sim_piece *piece, fem_float4 *displacements);

/* The inertia tensor about the frame's origin, with the nodes at u. */
fem_mat3 sim_nodal_inertia(const sim_flex *flex);

/* For each node, the projection of its pin, or NULL. */
const fem_float4_mat3 **sim_nodal_pins(const sim_flex *flex, fem_pool *pool);

/* The maximum norm; NaN if any entry is. */
double sim_nodal_max_norm(const sim_flex *flex, const fem_float4 *vector);

double sim_nodal_dot(const sim_flex *flex, const fem_float4 *a, const fem_float4 *b);

/* A vector of zeros. */
static inline fem_float4 *sim_nodal_new(const sim_flex *flex, fem_pool *pool)
{
    return FEM_TAKE(pool, fem_float4, flex->model->row_count);
}

/* sum = a + scale * b */
static inline void sim_nodal_add_scaled(const sim_flex *flex, fem_float4 *sum, const fem_float4 *a,
                                        float scale, const fem_float4 *b)
{
    for (size_t n = 0; n < flex->model->row_count; n++)
        sum[n] = fem_float4_add_scaled(a[n], scale, b[n]);
}

#endif
