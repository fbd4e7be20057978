/* Grouping integers: disjoint sets, and sorting by key. */
#ifndef FEM_BASE_SETS_H
#define FEM_BASE_SETS_H

#include <stddef.h>
#include <stdint.h>

/* `count` sets of one member each, as an array of parents; fem_free() it. */
uint32_t *fem_sets_new(size_t count);

/* The lowest member of the set. */
static inline uint32_t fem_sets_find(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static inline void fem_sets_join(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = fem_sets_find(parents, a);
    b = fem_sets_find(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

/* Replaces each parent by the number of its set, counted in order of lowest member. Returns how
 * many sets there are. */
uint32_t fem_sets_number(uint32_t *parents, size_t count);

/* The indices 0..count-1 by rising key, ties by index; fem_free() it. */
uint32_t *fem_order_by_key(const uint64_t *keys, size_t count);

/* As qsort, but equal items keep their order, and its scratch comes from base/memory.h. */
void fem_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* Group g is members[start[g]] up to members[start[g + 1]], in rising order. */
typedef struct {
    uint32_t *start, *members;
} fem_groups;

/* Groups the indices 0..count-1 by label, leaving out those labelled FEM_NONE. */
fem_groups fem_groups_by_label(const uint32_t *labels, size_t count, size_t group_count);
void fem_groups_free(fem_groups *groups);

#endif
