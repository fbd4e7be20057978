#include "model/model.h"

static uint32_t element_piece(const fem_topology *topology, uint32_t element)
{
    return topology->node_pieces[fem_mesh_element(&topology->mesh, element)[0]];
}

/* FEM_NONE for a triangle that is hidden in a closed crack, or lies across two pieces. */
static uint32_t triangle_piece(const fem_topology *topology, size_t triangle)
{
    const fem_collision_mesh *surface = &topology->collision_mesh;
    if (surface->triangle_crack_faces && surface->triangle_crack_faces[triangle] != FEM_NONE &&
        !topology->faces_open[surface->triangle_crack_faces[triangle]])
        return FEM_NONE;
    if (topology->mesh.node_count == 0)
        return 0;
    const uint32_t *corners = surface->triangles[triangle];
    uint32_t piece = element_piece(topology, surface->vertex_tets[corners[0]]);
    for (int i = 1; i < 3; i++)
        if (element_piece(topology, surface->vertex_tets[corners[i]]) != piece)
            return FEM_NONE;
    return piece;
}

/* Nodes that splits have made come after all others. */
static uint32_t node_in_order(const fem_coarse_grid *coarse_grid, size_t place)
{
    return place < coarse_grid->node_count ? coarse_grid->node_order[place] : (uint32_t)place;
}

sim_partition sim_partition_new(const sim_model *model, const fem_topology *topology)
{

    const fem_coarse_grid *coarse_grid = &model->coarse_grid;
    size_t nodes = topology->mesh.node_count, tets = fem_mesh_element_count(&topology->mesh),
           triangles = topology->collision_mesh.triangle_count;
    uint32_t *labels = FEM_NEW(uint32_t, FEM_MAX(FEM_MAX(nodes, tets), triangles));
    sim_partition partition;
    for (size_t i = 0; i < nodes; i++)
        labels[i] = topology->node_pieces[node_in_order(coarse_grid, i)];
    partition.nodes = fem_groups_by_label(labels, nodes, topology->piece_count);
    for (size_t i = 0; i < nodes; i++)
        partition.nodes.members[i] = node_in_order(coarse_grid, partition.nodes.members[i]);

    for (uint32_t i = 0; i < tets; i++)
        labels[i] = element_piece(topology, coarse_grid->tet_order ? coarse_grid->tet_order[i] : i);
    partition.elements = fem_groups_by_label(labels, tets, topology->piece_count);
    for (size_t i = 0; i < tets && coarse_grid->tet_order; i++)
        partition.elements.members[i] = coarse_grid->tet_order[partition.elements.members[i]];

    for (size_t i = 0; i < triangles; i++)
        labels[i] = triangle_piece(topology, i);
    partition.triangles = fem_groups_by_label(labels, triangles, topology->piece_count);
    fem_free(labels);
    return partition;
}

void sim_partition_free(sim_partition *partition)
{
    fem_groups_free(&partition->nodes);
    fem_groups_free(&partition->elements);
    fem_groups_free(&partition->triangles);
}
