#include "skin/tet_search.h"

fem_tet_search fem_tet_search_start(const fem_mesh *mesh)
{
    return (fem_tet_search){fem_mesh_neighbours(mesh), FEM_NEW(bool, mesh->tet_count), {0}};
}

void fem_tet_search_free(fem_tet_search *search)
{
    fem_free(search->neighbours);
    fem_free(search->seen);
    fem_free(search->queue.items);
    *search = (fem_tet_search){0};
}

static void visit(fem_tet_search *search, uint32_t tet)
{
    if (!search->seen[tet])
        FEM_PUSH(search->queue, tet);
    search->seen[tet] = true;
}

fem_tet_search_result fem_tet_search_find(fem_tet_search *search, const uint32_t *starts,
                                          size_t start_count, uint32_t max_steps,
                                          fem_tet_filter *accept, const void *context)
{
    fem_tet_search_result result = {FEM_NONE, 0};
    for (size_t i = 0; i < start_count; i++)
        visit(search, starts[i]);
    for (size_t i = 0, ring_end = search->queue.count; i < search->queue.count; i++) {
        if (i == ring_end) {
            ring_end = search->queue.count;
            result.steps++;
        }
        uint32_t tet = search->queue.items[i];
        if (accept(context, tet)) {
            result.tet = tet;
            break;
        }
        for (uint32_t face = 4 * tet; face < 4 * tet + 4 && result.steps < max_steps; face++)
            if (search->neighbours[face] != FEM_NONE)
                visit(search, search->neighbours[face] / 4);
    }
    while (search->queue.count > 0)
        search->seen[search->queue.items[--search->queue.count]] = false;
    return result;
}
