/* A hash table from 64-bit keys to indices. */
#ifndef FEM_BASE_MAP_H
#define FEM_BASE_MAP_H

#include "base/memory.h"

typedef struct {
    uint64_t key;
    uint32_t value, used;
} fem_map_slot;

/* Starts as {0}. */
typedef struct {
    fem_map_slot *slots;
    size_t count, capacity;
} fem_map;

/* The value under `key`, which is added as FEM_NONE if it is new. Valid until the next call. */
uint32_t *fem_map_at(fem_map *map, uint64_t key);

/* The value under `key`, or FEM_NONE. */
uint32_t fem_map_get(const fem_map *map, uint64_t key);
void fem_map_free(fem_map *map);

static inline uint64_t fem_pair_key(uint32_t a, uint32_t b)
{
    return (uint64_t)a << 32 | b;
}

/* The same for a, b as for b, a. */
static inline uint64_t fem_edge_key(uint32_t a, uint32_t b)
{
    return a < b ? fem_pair_key(a, b) : fem_pair_key(b, a);
}

#endif
