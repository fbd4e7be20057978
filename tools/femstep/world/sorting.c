#include "world/piece.h"

static uint32_t tet_piece(const fem_body_state *actor, uint32_t tet)
{
    return actor->node_pieces[fem_mesh_element(&actor->mesh, tet)[0]];
}

/* FEM_NONE for a triangle that is hidden in a closed crack, or lies across two pieces. */
static uint32_t triangle_piece(const fem_body_state *actor, size_t triangle)
{
    const fem_collision_mesh *collision_mesh = &actor->collision_mesh;
    if (collision_mesh->triangle_crack_faces &&
        collision_mesh->triangle_crack_faces[triangle] != FEM_NONE &&
        !actor->faces_open[collision_mesh->triangle_crack_faces[triangle]])
        return FEM_NONE;
    if (actor->mesh.node_count == 0)
        return 0;
    const uint32_t *corners = collision_mesh->triangles[triangle];
    uint32_t piece = tet_piece(actor, collision_mesh->vertex_tets[corners[0]]);
    for (int i = 1; i < 3; i++)
        if (tet_piece(actor, collision_mesh->vertex_tets[corners[i]]) != piece)
            return FEM_NONE;
    return piece;
}

/* Nodes that splits have made come after all others. */
static uint32_t node_in_order(const fem_coarse_grid *coarse_grid, size_t place)
{
    return place < coarse_grid->node_count ? coarse_grid->node_order[place] : (uint32_t)place;
}

fem_sorting fem_sorting_new(const fem_member *member)
{
    const fem_body_state *actor = member->actor;
    const fem_coarse_grid *coarse_grid = &member->lattice;
    size_t nodes = actor->mesh.node_count, tets = fem_mesh_element_count(&actor->mesh),
           triangles = actor->collision_mesh.triangle_count;
    uint32_t *labels = FEM_NEW(uint32_t, FEM_MAX(FEM_MAX(nodes, tets), triangles));
    fem_sorting sorting;
    for (size_t i = 0; i < nodes; i++)
        labels[i] = actor->node_pieces[node_in_order(coarse_grid, i)];
    sorting.nodes = fem_groups_by_label(labels, nodes, actor->piece_count);
    for (size_t i = 0; i < nodes; i++)
        sorting.nodes.members[i] = node_in_order(coarse_grid, sorting.nodes.members[i]);

    for (uint32_t i = 0; i < tets; i++)
        labels[i] = tet_piece(actor, coarse_grid->tet_order ? coarse_grid->tet_order[i] : i);
    sorting.tets = fem_groups_by_label(labels, tets, actor->piece_count);
    for (size_t i = 0; i < tets && coarse_grid->tet_order; i++)
        sorting.tets.members[i] = coarse_grid->tet_order[sorting.tets.members[i]];

    for (size_t i = 0; i < triangles; i++)
        labels[i] = triangle_piece(actor, i);
    sorting.triangles = fem_groups_by_label(labels, triangles, actor->piece_count);
    free(labels);
    return sorting;
}

void fem_sorting_free(fem_sorting *sorting)
{
    fem_groups_free(&sorting->nodes);
    fem_groups_free(&sorting->tets);
    fem_groups_free(&sorting->triangles);
}
