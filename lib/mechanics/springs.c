#include "mechanics/springs.h"

#include "base/map.h"
#include "base/sets.h"

fem_spring *fem_springs_append(fem_springs *springs, uint32_t a, uint32_t b, double stiffness,
                               uint32_t element)
{
    FEM_PUSH(*springs, (fem_spring){{FEM_MIN(a, b), FEM_MAX(a, b)},
                                    element,
                                    .stiffness = (float)stiffness,
                                    .compression_ratio = 1});
    return &springs->items[springs->count - 1];
}

void fem_springs_merge(fem_springs *springs)
{
    uint64_t *keys = FEM_NEW(uint64_t, springs->count);
    for (size_t s = 0; s < springs->count; s++)
        keys[s] = fem_pair_key(springs->items[s].nodes[0], springs->items[s].nodes[1]);
    uint32_t *order = fem_order_by_key(keys, springs->count);
    fem_springs merged = {0};
    for (size_t s = 0; s < springs->count; s++) {
        const fem_spring *spring = &springs->items[order[s]];
        fem_spring *last =
            s > 0 && keys[order[s]] == keys[order[s - 1]] ? &merged.items[merged.count - 1] : NULL;
        if (last && last->compression_ratio == spring->compression_ratio &&
            last->slack == spring->slack && last->limit == spring->limit)
            last->stiffness += spring->stiffness;
        else
            FEM_PUSH(merged, *spring);
    }
    fem_free(order);
    fem_free(keys);
    fem_free(springs->items);
    *springs = merged;
}

fem_spring_state fem_spring_at(const fem_spring *spring, const fem_vec3 *rest, const fem_vec3 *u)
{
    const uint32_t *ends = spring->nodes;
    fem_vec3 before = fem_sub(rest[ends[1]], rest[ends[0]]),
             span = u ? fem_add(before, fem_sub(u[ends[1]], u[ends[0]])) : before;
    double length = fem_length(span), natural = fem_length(before), k = spring->stiffness;
    double extension = length - natural - spring->slack;
    if (extension < 0)
        k *= spring->compression_ratio;
    fem_spring_state state = {fem_scale(span, 1 / (length + 1e-300)), length,
                              k * extension * extension / 2, k * extension, k};
    double most = spring->limit * natural, range = (1 - FEM_LIMIT_ONSET) * most;
    if (most > 0 && extension > most - range) {
        double s = 1 + (extension - most) / range, past = fem_max(s - 1, 0),
               force = FEM_LIMIT_STIFFENING * k * most;
        state.energy += force * range * (s * s * s - past * past * past) / 3;
        state.tension += force * (s * s - past * past);
        state.stiffness += force / range * 2 * (s - past);
    }
    return state;
}
