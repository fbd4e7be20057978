#include "base/map.h"

#include "base/random.h"

enum { FIRST_CAPACITY = 64 }; /* a power of two, as every later one is */

static fem_map_slot *find_slot(const fem_map *map, uint64_t key)
{
    size_t mask = map->capacity - 1, i = fem_mix(key) & mask;
    while (map->slots[i].used && map->slots[i].key != key)
        i = (i + 1) & mask;
    return &map->slots[i];
}

static void grow(fem_map *map)
{
    fem_map old = *map;
    map->capacity = old.capacity > 0 ? 2 * old.capacity : FIRST_CAPACITY;
    map->slots = FEM_NEW(fem_map_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].used)
            *find_slot(map, old.slots[i].key) = old.slots[i];
    fem_free(old.slots);
}

uint32_t *fem_map_at(fem_map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    fem_map_slot *slot = find_slot(map, key);
    if (!slot->used) {
        *slot = (fem_map_slot){key, FEM_NONE, 1};
        map->count++;
    }
    return &slot->value;
}

uint32_t fem_map_get(const fem_map *map, uint64_t key)
{
    if (map->capacity == 0)
        return FEM_NONE;
    const fem_map_slot *slot = find_slot(map, key);
    return slot->used ? slot->value : FEM_NONE;
}

void fem_map_free(fem_map *map)
{
    fem_free(map->slots);
    *map = (fem_map){0};
}
