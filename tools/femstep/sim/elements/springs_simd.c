#include "elements/springs.h"

/* Returns twice the energy, or about that near a limit. With the span r at rest and r + d now, the
 * extension is d . (2 r + d) / (|r + d| + |r|), which resolves strains as small as those of
 * steel. */
FEM_INLINE fem_lanes spring_term(const sim_spring_batch *batch,
                                 const sim_limited_spring_batch *limited,
                                 const fem_float4 *displacements, fem_float4 *gradients)
{
    sim_lanes_vec3 move = sim_term_read(displacements, batch->nodes[1], batch->nodes[0]);
    sim_lanes_vec3 span = sim_lanes_add(batch->rest, move);
    fem_lanes length =
        fem_mad(batch->length, fem_lanes_all(1e-9F), fem_lanes_sqrt(sim_lanes_dot(span, span)));
    fem_lanes inverse = 1 / (length * (length + batch->length));
    fem_lanes extension =
        sim_lanes_dot(move, sim_lanes_add(span, batch->rest)) * (inverse * length);
    if (limited)
        extension -= limited->slack;
    fem_lanes tension =
        batch->stiffness *
        (limited ? fem_lanes_max(extension, limited->compression * extension) : extension);
    if (limited) {
        fem_lanes over = fem_lanes_max(extension - limited->onset, fem_lanes_all(0));
        fem_lanes within = fem_lanes_min(over, limited->range);
        tension = fem_mad(limited->stiffening * within, over + over - within, tension);
    }
    span = sim_lanes_scale(span, tension * (inverse * (length + batch->length)));
    sim_term_scatter(gradients, batch->nodes, &span, 1);
    return tension * extension;
}

float FEM_VARIANT(sim_springs_evaluate)(const void *batches, size_t count,
                                        const fem_float4 *displacements, fem_float4 *gradients)
{
    fem_lanes measure = {0};
    for (size_t b = 0; b < count; b++)
        measure +=
            spring_term((const sim_spring_batch *)batches + b, NULL, displacements, gradients);
    return fem_lanes_sum(measure);
}

float FEM_VARIANT(sim_limited_springs_evaluate)(const void *batches, size_t count,
                                                const fem_float4 *displacements,
                                                fem_float4 *gradients)
{
    fem_lanes measure = {0};
    for (const sim_limited_spring_batch *batch = batches; count-- > 0; batch++)
        measure += spring_term(&batch->plain, batch, displacements, gradients);
    return fem_lanes_sum(measure);
}
