#include "skin/cut/loops.h"

#include "base/map.h"

static int by_ends(const void *a, const void *b)
{
    const fem_directed_edge *first = a, *second = b;
    uint64_t one = fem_pair_key(first->from, first->to);
    uint64_t other = fem_pair_key(second->from, second->to);
    return (one > other) - (one < other);
}

/* The first of the sorted edges that leave `point`, or where it would be. */
static size_t first_from(const fem_directed_edges *edges, uint32_t point)
{
    size_t low = 0, high = edges->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (edges->items[middle].from < point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Moves the end of the path, from `first` on, into a loop. */
static void close_loop(fem_loops *loops, fem_indices *path, size_t first)
{
    if (path->count - first >= 3) {
        for (size_t i = first; i < path->count; i++)
            FEM_PUSH(loops->points, path->items[i]);
        FEM_PUSH(loops->starts, (uint32_t)loops->points.count);
        loops->count++;
    }
    path->count = first;
}

/* `places` holds, at the first edge of each point, that point's last index in the path. */
static void follow(fem_loops *loops, fem_directed_edges *edges, uint32_t point, fem_indices *path,
                   uint32_t *places)
{
    for (;;) {
        size_t first = first_from(edges, point), next = first;
        if (places[first] < path->count && path->items[places[first]] == point)
            close_loop(loops, path, places[first]);
        while (next < edges->count && edges->items[next].from == point &&
               edges->items[next].to == FEM_NONE)
            next++;
        places[first] = (uint32_t)path->count;
        FEM_PUSH(*path, point);
        if (next == edges->count || edges->items[next].from != point)
            break;
        point = edges->items[next].to;
        edges->items[next].to = FEM_NONE;
    }
    close_loop(loops, path, 0);
}

void fem_loops_trace(fem_loops *loops, fem_directed_edges *edges)
{
    fem_indices path = {0};
    uint32_t *places = FEM_NEW(uint32_t, edges->count + 1);
    loops->count = loops->starts.count = loops->points.count = 0;
    FEM_PUSH(loops->starts, 0);
    if (edges->count > 1)
        qsort(edges->items, edges->count, sizeof(fem_directed_edge), by_ends);
    for (size_t i = 0; i < edges->count; i++)
        if (edges->items[i].to != FEM_NONE)
            follow(loops, edges, edges->items[i].from, &path, places);
    edges->count = 0;
    fem_free(places);
    fem_free(path.items);
}

void fem_loops_free(fem_loops *loops)
{
    fem_free(loops->starts.items);
    fem_free(loops->points.items);
    *loops = (fem_loops){0};
}
