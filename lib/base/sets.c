#include "base/sets.h"

#include "base/memory.h"

#include <string.h>

uint32_t *fem_sets_new(size_t count)
{
    uint32_t *parents = FEM_NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        parents[i] = (uint32_t)i;
    return parents;
}

uint32_t fem_sets_number(uint32_t *parents, size_t count)
{
    /* A parent is never above its child, so it has its number by the time the child is reached. */
    uint32_t set_count = 0;
    for (size_t i = 0; i < count; i++)
        parents[i] = parents[i] == i ? set_count++ : parents[parents[i]];
    return set_count;
}

uint32_t *fem_order_by_key(const uint64_t *keys, size_t count)
{
    /* A radix sort, lowest byte first, that skips the bytes in which all keys agree. */
    uint32_t *order = fem_sets_new(count), *next = FEM_NEW(uint32_t, count);
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= keys[i] ^ keys[0];
    for (int shift = 0; shift < 64; shift += 8) {
        if (!(differing >> shift & 255))
            continue;
        size_t start[257] = {0};
        for (size_t i = 0; i < count; i++)
            start[(keys[i] >> shift & 255) + 1]++;
        for (int digit = 0; digit < 256; digit++)
            start[digit + 1] += start[digit];
        for (size_t i = 0; i < count; i++)
            next[start[keys[order[i]] >> shift & 255]++] = order[i];
        uint32_t *sorted = next;
        next = order;
        order = sorted;
    }
    fem_free(next);
    return order;
}

/* A bottom-up merge sort. */
void fem_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    _Alignas(max_align_t) char small[1024];
    char *all = items;
    char *spare = count * size <= sizeof small ? small : fem_resize(NULL, count, size);
    for (size_t run = 1; run < count; run *= 2)
        for (size_t first = 0; first + run < count; first += 2 * run) {
            char *to = all + first * size, *right = to + run * size, *left = spare;
            const char *end = all + FEM_MIN(first + 2 * run, count) * size;
            if (compare(right - size, right) <= 0)
                continue;
            for (memcpy(spare, to, run * size); to < right; to += size) {
                char **from = right < end && compare(right, left) < 0 ? &right : &left;
                memcpy(to, *from, size);
                *from += size;
            }
        }
    if (spare != small)
        fem_free(spare);
}

fem_groups fem_groups_by_label(const uint32_t *labels, size_t count, size_t group_count)
{
    fem_groups groups = {FEM_NEW(uint32_t, group_count + 2), FEM_NEW(uint32_t, count)};
    for (size_t i = 0; i < count; i++)
        if (labels[i] != FEM_NONE)
            groups.start[labels[i] + 2]++;
    for (size_t g = 0; g < group_count; g++)
        groups.start[g + 2] += groups.start[g + 1];
    for (size_t i = 0; i < count; i++)
        if (labels[i] != FEM_NONE)
            groups.members[groups.start[labels[i] + 1]++] = (uint32_t)i;
    return groups;
}

void fem_groups_free(fem_groups *groups)
{
    fem_free(groups->start);
    fem_free(groups->members);
    *groups = (fem_groups){0};
}
