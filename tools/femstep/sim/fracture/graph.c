#include "fracture/graph.h"

#include <string.h>

/* The safety factor on the bound on stress that a flex's strain_measure gives. */
static const double MEASURE_SHARE = 0.05;

void sim_fracture_graph_join_corners(const sim_fracture_graph *graph, uint32_t node,
                                     const uint8_t *open, uint32_t *sets)
{
    const uint32_t *range = graph->corners.start + node;
    memcpy(sets, graph->wedges + range[0], (range[1] - range[0]) * sizeof *sets);
    for (uint32_t s = graph->link_starts[node]; s < graph->link_starts[node + 1]; s++) {
        const sim_wedge_link *link = &graph->wedge_links.items[s];
        if (!open[link->mark])
            fem_sets_join(sets, link->corners[0], link->corners[1]);
    }
}

/* Also finds the node's wedge links. `indices` is scratch, with room for each tet. */
static void find_wedges(sim_fracture_graph *graph, uint32_t node, uint32_t *indices)
{
    const uint32_t *corners = graph->corners.members + graph->corners.start[node];
    uint32_t *sets = graph->wedges + graph->corners.start[node];
    uint32_t count = graph->corners.start[node + 1] - graph->corners.start[node];
    for (uint32_t i = 0; i < count; i++)
        sets[i] = indices[corners[i] / 4] = i;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t other = 1; other < 4; other++) {
            uint32_t face = corners[i] ^ other, beyond = graph->neighbours[face];
            if (beyond < face && graph->marks[face] == FEM_NONE)
                fem_sets_join(sets, i, indices[beyond / 4]);
            else if (beyond < face)
                FEM_PUSH(graph->wedge_links,
                         (sim_wedge_link){{i, indices[beyond / 4]}, graph->marks[face]});
        }
    for (uint32_t i = 0; i < count; i++)
        sets[i] = sets[sets[i]];
    graph->link_starts[node + 1] = (uint32_t)graph->wedge_links.count;
}

static void find_fans(sim_fracture_graph *graph, const sim_model *model)
{
    const fem_mesh *mesh = &model->asset.mesh;
    graph->corners = fem_groups_by_label(&mesh->tets[0][0], 4 * mesh->tet_count, mesh->node_count);
    graph->fans = FEM_TAKE(&graph->pool, uint32_t, 4 * mesh->tet_count);
    graph->wedges = FEM_TAKE(&graph->pool, uint32_t, 4 * mesh->tet_count);
    graph->link_starts = FEM_TAKE(&graph->pool, uint32_t, mesh->node_count + 1);
    fem_indices sets = {0};
    uint32_t *indices = FEM_NEW(uint32_t, mesh->tet_count);
    for (uint32_t node = 0; node < mesh->node_count; node++) {
        const uint32_t *corners = sim_group(&graph->corners, node).items;
        size_t count = sim_group(&graph->corners, node).count;
        FEM_RESERVE(sets, count + 1);
        find_wedges(graph, node, indices);
        sim_fracture_graph_join_corners(graph, node, model->unbroken.faces_open, sets.items);
        bool pinched = false;
        for (uint32_t i = 0; i < count; i++) {
            graph->fans[corners[i]] = corners[fem_sets_find(sets.items, i)];
            pinched |= graph->fans[corners[i]] != corners[0];
        }
        if (pinched)
            FEM_PUSH(graph->pinches, node);
    }
    fem_free(sets.items);
    fem_free(indices);
}

uint32_t *sim_fracture_graph_components(const sim_fracture_graph *graph, const uint8_t *open)
{
    uint32_t *components = fem_sets_new(graph->cell_count);
    for (size_t w = 0; w < graph->interfaces.count; w++) {
        const sim_interface *interface = &graph->interfaces.items[w];
        uint32_t p = interface->first_face;
        while (p < interface->end_face && !sim_crack_face_closed(&graph->faces.items[p], open))
            p++;
        if (p < interface->end_face)
            fem_sets_join(components, interface->cells[0], interface->cells[1]);
    }
    fem_sets_number(components, graph->cell_count);
    return components;
}

static void find_limits(sim_fracture_graph *graph, const sim_model *model)
{
    graph->min_strain_measure = graph->min_strength = HUGE_VAL;
    for (size_t p = 0; p < graph->faces.count; p++) {
        const sim_crack_face *face = &graph->faces.items[p];
        const fem_material *m = fem_element_material(&model->asset.materials, face->tet_face / 4);
        double stress = face->strength;
        if (face->toughness > 0)
            stress = fem_min(stress, face->toughness / sqrt(2 * FEM_PI * graph->spacing));
        double modulus = 2 * fem_material_mu(m) + fabs(fem_material_lambda(m));
        graph->min_strain_measure =
            fem_min(graph->min_strain_measure,
                    MEASURE_SHARE * graph->node_volume * stress * stress / modulus);
        graph->tears |= isfinite(face->tear);
        if (face->brittle)
            graph->min_strength = fem_min(graph->min_strength, face->strength);
    }
}

sim_fracture_graph *sim_fracture_graph_new(const sim_model *model)
{
    const fem_mesh *mesh = &model->asset.mesh;
    sim_fracture_graph *graph = FEM_NEW(sim_fracture_graph, 1);
    graph->neighbours = fem_pool_adopt(&graph->pool, fem_mesh_neighbours(mesh));
    graph->marks = FEM_TAKE(&graph->pool, uint32_t, 4 * mesh->tet_count);
    memset(graph->marks, 0xff, 4 * mesh->tet_count * sizeof *graph->marks);
    for (uint32_t f = 0; f < model->asset.cracks.face_count; f++) {
        const uint32_t *pair = model->asset.cracks.faces[f];
        if (graph->neighbours[pair[0]] == pair[1])
            graph->marks[pair[0]] = graph->marks[pair[1]] = f;
    }
    find_fans(graph, model);
    sim_graph_find_cells(graph, model);
    sim_graph_find_interfaces(graph, model);
    graph->cell_components = fem_pool_adopt(
        &graph->pool, sim_fracture_graph_components(graph, model->unbroken.faces_open));
    find_limits(graph, model);
    return graph;
}

void sim_fracture_graph_free(sim_fracture_graph *graph)
{
    if (!graph)
        return;
    fem_groups_free(&graph->corners);
    fem_free(graph->pinches.items);
    fem_free(graph->wedge_links.items);
    fem_free(graph->faces.items);
    fem_free(graph->interfaces.items);
    fem_pool_free(&graph->pool);
    fem_free(graph);
}
