#include "models/springs.h"

/* With the span r at rest and r + d now, the extension is d . (2 r + d) / (|r + d| + |r|), which
 * keeps the strains of steel. */
float FEM_VARIANT(fem_springs_evaluate)(void *batches, size_t count, const fem_quad *displacements,
                                        fem_quad *gradients)
{
    fem_lanes measure = {0};
    for (size_t b = 0; b < count; b++) {
        const fem_spring_batch *batch = (const fem_spring_batch *)batches + b;
        fem_lanes_vec3 move = fem_term_read(displacements, batch->nodes[1], batch->nodes[0]);
        fem_lanes_vec3 span = fem_lanes_add(batch->rest, move);
        fem_lanes length =
            fem_mad(batch->length, fem_lanes_all(1e-9F), fem_lanes_sqrt(fem_lanes_dot(span, span)));
        fem_lanes strain = fem_lanes_dot(move, fem_lanes_add(span, batch->rest)) /
                           (length * (length + batch->length));
        fem_lanes pull = batch->stiffness * strain;
        measure += pull * strain * length * length;
        span = fem_lanes_scale(span, pull);
        fem_term_scatter(gradients, batch->nodes, &span, 1);
    }
    return fem_lanes_sum(measure);
}
