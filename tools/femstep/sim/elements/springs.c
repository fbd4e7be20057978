#include "elements/springs.h"

static void fill_limit(sim_limited_spring_batch *batch, size_t lane, const fem_spring *spring)
{
    float maximum = spring->limit * batch->plain.length[lane],
          range = (1 - FEM_LIMIT_ONSET) * maximum;
    batch->slack[lane] = spring->slack;
    batch->compression[lane] = spring->compression_ratio;
    batch->onset[lane] = maximum - range;
    batch->range[lane] = range;
    batch->stiffening[lane] =
        maximum > 0 ? FEM_LIMIT_STIFFENING * spring->stiffness * maximum / (range * range) : 0;
}

void sim_springs_add(sim_patch_builder *work, const fem_springs *springs, const fem_vec3 *rest)
{
    bool limited = false;
    for (size_t s = 0; s < springs->count; s++)
        limited |= springs->items[s].compression_ratio < 1 || springs->items[s].limit > 0;
    size_t size = limited ? sizeof(sim_limited_spring_batch) : sizeof(sim_spring_batch);
    sim_term_function *evaluate =
        limited ? FEM_DISPATCH(sim_limited_springs_evaluate) : FEM_DISPATCH(sim_springs_evaluate);
    char *batches = fem_pool_alloc(work->pool, sim_ceil_div(springs->count, FEM_LANES), size);
    for (size_t s = 0; s < springs->count; s++) {
        const fem_spring *spring = &springs->items[s];
        void *place = batches + s / FEM_LANES * size;
        sim_spring_batch *batch = place;
        size_t lane = s % FEM_LANES;
        if (lane == 0) {
            sim_patch_builder_add(work, evaluate, batch, 1);
            batch->length = fem_lanes_all(1);
        }
        fem_vec3 span = fem_sub(rest[spring->nodes[1]], rest[spring->nodes[0]]);
        sim_lanes_vec_set(&batch->rest, lane, span);
        batch->length[lane] = (float)fem_length(span);
        batch->stiffness[lane] = spring->stiffness;
        for (int end = 0; end < 2; end++)
            batch->nodes[end][lane] = sim_patch_builder_slot(work, spring->nodes[end]);
        if (limited)
            fill_limit(place, lane, spring);
    }
}
