#include "mechanics/colouring.h"

#include "mechanics/sparse/dissect.h"

static void block(uint32_t *blocked, uint32_t stamp, uint32_t node, const fem_groups *graph)
{
    blocked[node] = stamp;
    if (!graph)
        return;
    for (size_t i = graph->start[node]; i < graph->start[node + 1]; i++)
        blocked[graph->members[i]] = stamp;
}

static int count_marked(const uint32_t *marks, uint32_t stamp, const uint32_t tet[4])
{
    int count = 0;
    for (int c = 0; c < 4; c++)
        count += marks[tet[c]] == stamp;
    return count;
}

size_t fem_colouring_greedy(uint32_t *colours, fem_indices *waiting, const uint32_t *corners,
                            size_t node_count, const fem_groups *graph)
{
    uint32_t *blocked = FEM_NEW(uint32_t, node_count), count = 0;
    while (waiting->count > 0) {
        size_t left = 0;
        count++;
        for (size_t i = 0; i < waiting->count; i++) {
            size_t t = waiting->items[i];
            if (count_marked(blocked, count, corners + 4 * t) > 0) {
                waiting->items[left++] = (uint32_t)t;
                continue;
            }
            colours[t] = count - 1;
            for (size_t c = 0; c < 4; c++)
                block(blocked, count, corners[4 * t + c], graph);
        }
        waiting->count = left;
    }
    fem_free(blocked);
    return count;
}

static void choose(fem_indices *chosen, uint32_t *covered, const uint32_t *corners, size_t tet)
{
    FEM_PUSH(*chosen, (uint32_t)tet);
    for (size_t c = 0; c < 4; c++)
        covered[corners[4 * tet + c]] = 1;
}

size_t fem_colouring_complete(const fem_colouring *colouring, const uint32_t *corners,
                              size_t node_count)
{
    size_t count = colouring->tet_count;
    uint32_t *covered = FEM_NEW(uint32_t, node_count);
    fem_indices chosen = {0};
    uint64_t *keys = FEM_NEW(uint64_t, count);
    for (size_t t = 0; t < count; t++)
        keys[t] = colouring->colours[t];
    uint32_t *order = fem_order_by_key(keys, count);
    for (size_t i = 0; i < count && colouring->colours[order[i]] != FEM_NONE; i++)
        choose(&chosen, covered, corners, order[i]);
    /* Those that bring the most new nodes come first, so that few are needed. */
    for (int shared = 0; shared < 4; shared++)
        for (size_t t = 0; t < count; t++)
            if (count_marked(covered, 1, corners + 4 * t) <= shared)
                choose(&chosen, covered, corners, t);
    fem_groups graph = fem_graph_of_groups(corners, 4, count, node_count);
    size_t colour_count =
        fem_colouring_greedy(colouring->colours, &chosen, corners, node_count, &graph);
    fem_groups_free(&graph);
    fem_free(chosen.items);
    fem_free(order);
    fem_free(keys);
    fem_free(covered);
    return colour_count;
}

void fem_colouring_put(fem_body *body, const fem_mesh *mesh)
{
    fem_colouring colouring = {mesh->tet_count, FEM_NEW(uint32_t, mesh->tet_count)};
    for (size_t t = 0; t < colouring.tet_count; t++)
        colouring.colours[t] = FEM_NONE;
    fem_colouring_complete(&colouring, (const uint32_t *)mesh->tets, mesh->node_count);
    fem_body_put(body, &fem_colouring_chunk, &colouring);
    fem_free(colouring.colours);
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_colouring *colouring = view;
    FEM_TRY(fem_check_count("tets with a group", colouring->tet_count, body->element_count, err));
    return fem_check_indices("groups", colouring->colours, colouring->tet_count,
                             colouring->tet_count, true, err);
}

static const fem_field FIELDS[] = {FEM_ARRAY(fem_colouring, "groups", colours, FEM_U32, tet_count)};

const fem_chunk_type fem_colouring_chunk = {FEM_LAYOUT("GRUP", 1, fem_colouring, FIELDS),
                                            "element groups",
                                            "femassemble",
                                            {"MESH"},
                                            .check = check};
