#include "body/shell_adjacency.h"

#include "base/map.h"
#include "base/sets.h"

uint32_t *fem_shell_edge_rings(const fem_mesh *mesh)
{
    uint32_t *rings = fem_sets_new(4 * mesh->face_count);
    fem_map firsts = {0};
    for (uint32_t edge = 0; edge < 4 * mesh->face_count; edge++) {
        uint32_t from = fem_corner_node(mesh, edge);
        if (from == FEM_NONE)
            continue;
        uint32_t *first = fem_map_at(
            &firsts,
            fem_edge_key(from, fem_corner_node(mesh, fem_shell_half_edge_next(mesh, edge))));
        if (*first == FEM_NONE)
            *first = edge;
        rings[edge] = rings[*first];
        rings[*first] = edge;
    }
    fem_map_free(&firsts);
    return rings;
}

uint32_t *fem_shell_fans(const fem_mesh *mesh, const uint32_t *rings, const uint8_t *open)
{
    size_t count = 4 * mesh->face_count;
    uint32_t *fans = fem_sets_new(count), *firsts = FEM_NEW(uint32_t, mesh->node_count);
    bool *cut = FEM_NEW(bool, mesh->node_count);
    for (uint32_t edge = 0; edge < count; edge++) {
        uint32_t node = fem_corner_node(mesh, edge), other = rings[edge];
        if (node == FEM_NONE || other == edge)
            continue;
        uint32_t end = fem_shell_half_edge_next(mesh, edge),
                 other_end = fem_shell_half_edge_next(mesh, other);
        bool alike = fem_corner_node(mesh, other) == node;
        if (open[edge] || open[other]) {
            cut[node] = cut[fem_corner_node(mesh, end)] = true;
            continue;
        }
        fem_sets_join(fans, edge, alike ? other : other_end);
        fem_sets_join(fans, end, alike ? other_end : other);
    }
    for (uint32_t corner = 0; corner < count; corner++) {
        uint32_t node = fem_corner_node(mesh, corner);
        if (node == FEM_NONE || cut[node])
            continue;
        firsts[node] = firsts[node] ? firsts[node] : corner + 1;
        fem_sets_join(fans, corner, firsts[node] - 1);
    }
    fem_free(cut);
    fem_free(firsts);
    return fans;
}

bool fem_faces_still_joined(const fem_mesh *whole, const fem_mesh *torn, uint32_t a, uint32_t b)
{
    for (int i = 0; i < 16; i++)
        if (whole->faces[a][i / 4] == whole->faces[b][i % 4] &&
            torn->faces[a][i / 4] != torn->faces[b][i % 4])
            return false;
    return true;
}
