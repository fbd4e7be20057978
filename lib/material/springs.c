#include "material/springs.h"

#include "base/sets.h"

void fem_springs_join(fem_springs *springs, uint32_t a, uint32_t b, double stiffness,
                      uint32_t element, fem_spring_role role)
{
    uint32_t low = FEM_MIN(a, b), high = FEM_MAX(a, b);
    FEM_PUSH(*springs,
             (fem_spring){{low, high, low, low}, {1, 0, 0}, (float)stiffness, element, role});
}

static bool are_alike(const fem_spring *a, const fem_spring *b)
{
    for (int i = 0; i < 3; i++)
        if (a->nodes[i + 1] != b->nodes[i + 1] ||
            fabsf(a->weights[i] - b->weights[i]) > 1e-5F * fabsf(a->weights[i]))
            return false;
    return true;
}

void fem_springs_merge(fem_springs *springs)
{
    uint64_t *keys = FEM_NEW(uint64_t, springs->count);
    for (size_t s = 0; s < springs->count; s++) {
        const fem_spring *spring = &springs->items[s];
        keys[s] =
            (uint64_t)spring->role << 62 | (uint64_t)spring->nodes[0] << 31 | spring->nodes[1];
    }
    uint32_t *order = fem_order_by_key(keys, springs->count);
    fem_springs merged = {0};
    for (size_t s = 0, run = 0; s < springs->count; s++) {
        const fem_spring *spring = &springs->items[order[s]];
        if (s > 0 && keys[order[s]] != keys[order[s - 1]])
            run = merged.count;
        size_t twin = run;
        while (twin < merged.count && !are_alike(&merged.items[twin], spring))
            twin++;
        if (twin < merged.count)
            merged.items[twin].stiffness += spring->stiffness;
        else
            FEM_PUSH(merged, *spring);
    }
    free(order);
    free(keys);
    free(springs->items);
    *springs = merged;
}

fem_vec3 fem_spring_span(const fem_spring *spring, const fem_vec3 *positions)
{
    fem_vec3 span = {0};
    for (int i = 0; i < 3; i++)
        span =
            fem_add_scaled(span, spring->weights[i],
                           fem_sub(positions[spring->nodes[i + 1]], positions[spring->nodes[0]]));
    return span;
}

double fem_spring_extension(const fem_spring *spring, const fem_vec3 *rest,
                            const fem_vec3 *displacements)
{
    fem_vec3 before = fem_spring_span(spring, rest);
    return fem_length(fem_add(before, fem_spring_span(spring, displacements))) - fem_length(before);
}
