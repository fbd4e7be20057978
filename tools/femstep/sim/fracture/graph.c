#include "fracture/graph.h"

#include <string.h>

/* Breaking a piece off takes at least the energy that this share of a mean grain holds at its
 * strength. */
static const double LEAST_GRAINS = 1;

/* And at least this share of the moment that breaks a cube of that size. */
static const double LEAST_SECTION = 0.25;

/* The bound on stress that a solid's strain_measure gives is trusted to this share. */
static const double MEASURE_SHARE = 0.05;

void sim_fracture_graph_join_corners(const sim_fracture_graph *graph, uint32_t node,
                                     const uint8_t *open, uint32_t *sets)
{
    const uint32_t *range = graph->corners.start + node;
    memcpy(sets, graph->wedges + range[0], (range[1] - range[0]) * sizeof *sets);
    for (uint32_t s = graph->seam_starts[node]; s < graph->seam_starts[node + 1]; s++) {
        const sim_wedge_link *seam = &graph->seams.items[s];
        if (!open[seam->mark])
            fem_sets_join(sets, seam->corners[0], seam->corners[1]);
    }
}

/* And the node's seams. `places` is scratch, with room for each tet. */
static void find_wedges(sim_fracture_graph *graph, uint32_t node, uint32_t *places)
{
    const uint32_t *corners = graph->corners.members + graph->corners.start[node];
    uint32_t *sets = graph->wedges + graph->corners.start[node];
    uint32_t count = graph->corners.start[node + 1] - graph->corners.start[node];
    for (uint32_t i = 0; i < count; i++)
        sets[i] = places[corners[i] / 4] = i;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t other = 1; other < 4; other++) {
            uint32_t face = corners[i] ^ other, beyond = graph->neighbours[face];
            if (beyond < face && graph->marks[face] == FEM_NONE)
                fem_sets_join(sets, i, places[beyond / 4]);
            else if (beyond < face)
                FEM_PUSH(graph->seams,
                         (sim_wedge_link){{i, places[beyond / 4]}, graph->marks[face]});
        }
    for (uint32_t i = 0; i < count; i++)
        sets[i] = sets[sets[i]];
    graph->seam_starts[node + 1] = (uint32_t)graph->seams.count;
}

static void find_fans(sim_fracture_graph *graph, const sim_model *model)
{
    const fem_mesh *mesh = &model->asset.mesh;
    graph->corners = fem_groups_by_label(&mesh->tets[0][0], 4 * mesh->tet_count, mesh->node_count);
    graph->fans = FEM_TAKE(&graph->pool, uint32_t, 4 * mesh->tet_count);
    graph->wedges = FEM_TAKE(&graph->pool, uint32_t, 4 * mesh->tet_count);
    graph->seam_starts = FEM_TAKE(&graph->pool, uint32_t, mesh->node_count + 1);
    fem_indices sets = {0};
    uint32_t *places = FEM_NEW(uint32_t, mesh->tet_count);
    for (uint32_t node = 0; node < mesh->node_count; node++) {
        const uint32_t *corners = graph->corners.members + graph->corners.start[node];
        uint32_t count = graph->corners.start[node + 1] - graph->corners.start[node];
        FEM_RESERVE(sets, count + 1);
        find_wedges(graph, node, places);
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
    fem_free(places);
}

uint32_t *sim_fracture_graph_parts(const sim_fracture_graph *graph, const uint8_t *open)
{
    uint32_t *parts = fem_sets_new(graph->grain_count);
    for (size_t w = 0; w < graph->walls.count; w++) {
        const sim_interface *wall = &graph->walls.items[w];
        uint32_t p = wall->first_pane;
        while (p < wall->end_pane && !sim_crack_face_closed(&graph->panes.items[p], open))
            p++;
        if (p < wall->end_pane)
            fem_sets_join(parts, wall->grains[0], wall->grains[1]);
    }
    fem_sets_number(parts, graph->grain_count);
    return parts;
}

static void find_limits(sim_fracture_graph *graph, const sim_model *model)
{
    double volume = 0;
    for (size_t g = 0; g < graph->grain_count; g++)
        volume += graph->grains[g].volume;
    graph->node_volume = 4 * volume / (double)model->asset.mesh.node_count;
    double grain = volume / (double)graph->grain_count;
    graph->grain_size = cbrt(grain);
    graph->least_energy = graph->least_measure = graph->least_moment = HUGE_VAL;
    graph->least_strength = HUGE_VAL;
    for (size_t p = 0; p < graph->panes.count; p++) {
        const sim_crack_face *pane = &graph->panes.items[p];
        const fem_material *material =
            fem_element_material(&model->asset.materials, pane->face / 4);
        double square = pane->strength * pane->strength;
        double modulus = 2 * fem_material_mu(material) + fabs(fem_material_lambda(material));
        graph->least_measure =
            fem_min(graph->least_measure, MEASURE_SHARE * graph->node_volume * square / modulus);
        graph->tears |= isfinite(pane->tear);
        if (!graph->walls.items[pane->wall].brittle)
            continue;
        graph->least_strength = fem_min(graph->least_strength, pane->strength);
        graph->least_energy =
            fem_min(graph->least_energy, LEAST_GRAINS * grain * square / (2 * material->young));
        graph->least_moment =
            fem_min(graph->least_moment, LEAST_SECTION * grain * pane->strength / 6);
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
    graph->grain_parts =
        fem_pool_adopt(&graph->pool, sim_fracture_graph_parts(graph, model->unbroken.faces_open));
    find_limits(graph, model);
    return graph;
}

void sim_fracture_graph_free(sim_fracture_graph *graph)
{
    if (!graph)
        return;
    fem_groups_free(&graph->corners);
    fem_groups_free(&graph->node_panes);
    fem_free(graph->pinches.items);
    fem_free(graph->seams.items);
    fem_free(graph->panes.items);
    fem_free(graph->walls.items);
    fem_pool_free(&graph->pool);
    fem_free(graph);
}
