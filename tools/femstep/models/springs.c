#include "models/springs.h"

void fem_springs_add(fem_patching *work, const fem_springs *springs, const fem_vec3 *rest)
{
    fem_spring_batch *batches =
        FEM_TAKE(work->pool, fem_spring_batch, (springs->count + FEM_LANES - 1) / FEM_LANES);
    for (size_t s = 0; s < springs->count; s++) {
        const fem_spring *spring = &springs->items[s];
        fem_spring_batch *batch = &batches[s / FEM_LANES];
        size_t lane = s % FEM_LANES;
        if (lane == 0) {
            fem_patching_add(work, FEM_DISPATCH(fem_springs_evaluate), batch, 1);
            batch->length = fem_lanes_all(1);
        }
        fem_vec3 span = fem_spring_span(spring, rest);
        fem_quad axis = fem_quad_from(fem_unit(span));
        fem_lanes_vec_set(&batch->rest, lane, span);
        batch->length[lane] = (float)fem_length(span);
        batch->stiffness[lane] = spring->stiffness;
        for (int end = 0; end < 2; end++) {
            batch->nodes[end][lane] = fem_patching_slot(work, spring->nodes[end]);
            for (int i = 0; i < 3; i++)
                work->elements->diagonal[spring->nodes[end]].column[i] +=
                    spring->stiffness * axis[i] * axis;
        }
    }
}
