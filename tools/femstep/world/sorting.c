#include "world/piece.h"

static uint32_t tet_piece(const fem_actor *actor, uint32_t tet)
{
    return actor->node_pieces[fem_mesh_element(&actor->mesh, tet)[0]];
}

/* FEM_NONE for a triangle that is hidden in a closed crack, or lies across two pieces. */
static uint32_t triangle_piece(const fem_actor *actor, size_t triangle)
{
    const fem_hull *hull = &actor->hull;
    if (hull->triangle_gates && hull->triangle_gates[triangle] != FEM_NONE &&
        !actor->faces_open[hull->triangle_gates[triangle]])
        return FEM_NONE;
    if (actor->mesh.node_count == 0)
        return 0;
    const uint32_t *corners = hull->triangles[triangle];
    uint32_t piece = tet_piece(actor, hull->vertex_tets[corners[0]]);
    for (int i = 1; i < 3; i++)
        if (tet_piece(actor, hull->vertex_tets[corners[i]]) != piece)
            return FEM_NONE;
    return piece;
}

/* Nodes that splits have made come after all others. */
static uint32_t node_in_order(const fem_lattice *lattice, size_t place)
{
    return place < lattice->node_count ? lattice->node_order[place] : (uint32_t)place;
}

fem_sorting fem_sorting_new(const fem_member *member)
{
    const fem_actor *actor = member->actor;
    const fem_lattice *lattice = &member->lattice;
    size_t nodes = actor->mesh.node_count, tets = fem_mesh_element_count(&actor->mesh),
           triangles = actor->hull.triangle_count;
    uint32_t *labels = FEM_NEW(uint32_t, FEM_MAX(FEM_MAX(nodes, tets), triangles));
    fem_sorting sorting;
    for (size_t i = 0; i < nodes; i++)
        labels[i] = actor->node_pieces[node_in_order(lattice, i)];
    sorting.nodes = fem_groups_by_label(labels, nodes, actor->piece_count);
    for (size_t i = 0; i < nodes; i++)
        sorting.nodes.members[i] = node_in_order(lattice, sorting.nodes.members[i]);

    for (uint32_t i = 0; i < tets; i++)
        labels[i] = tet_piece(actor, lattice->tet_order ? lattice->tet_order[i] : i);
    sorting.tets = fem_groups_by_label(labels, tets, actor->piece_count);
    for (size_t i = 0; i < tets && lattice->tet_order; i++)
        sorting.tets.members[i] = lattice->tet_order[sorting.tets.members[i]];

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
