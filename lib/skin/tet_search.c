#include "skin/tet_search.h"

fem_tet_search fem_tet_search_start(const fem_mesh *mesh)
{
    return (fem_tet_search){fem_mesh_neighbours(mesh), FEM_NEW(bool, mesh->tet_count), {0}};
}

void fem_tet_search_free(fem_tet_search *walk)
{
    fem_free(walk->neighbours);
    fem_free(walk->seen);
    fem_free(walk->queue.items);
    *walk = (fem_tet_search){0};
}

static void visit(fem_tet_search *walk, uint32_t tet)
{
    if (!walk->seen[tet])
        FEM_PUSH(walk->queue, tet);
    walk->seen[tet] = true;
}

fem_tet_search_result fem_tet_search_find(fem_tet_search *walk, const uint32_t *starts,
                                          size_t start_count, uint32_t most_steps,
                                          fem_tet_filter *accept, const void *context)
{
    fem_tet_search_result arrival = {FEM_NONE, 0};
    for (size_t i = 0; i < start_count; i++)
        visit(walk, starts[i]);
    for (size_t i = 0, ring_end = walk->queue.count; i < walk->queue.count; i++) {
        if (i == ring_end) {
            ring_end = walk->queue.count;
            arrival.steps++;
        }
        uint32_t tet = walk->queue.items[i];
        if (accept(context, tet)) {
            arrival.tet = tet;
            break;
        }
        for (uint32_t face = 4 * tet; face < 4 * tet + 4 && arrival.steps < most_steps; face++)
            if (walk->neighbours[face] != FEM_NONE)
                visit(walk, walk->neighbours[face] / 4);
    }
    while (walk->queue.count > 0)
        walk->seen[walk->queue.items[--walk->queue.count]] = false;
    return arrival;
}
