/* The panes and walls between a body's grains. */
#include "fracture/graph.h"

/* Jagged faces never count for less than this share of their area, however they cancel. */
static const double LEAST_PROJECTION = 0.2;

static double or_infinite(double limit)
{
    return limit > 0 ? limit : HUGE_VAL;
}

static bool can_flow(const fem_material *material)
{
    return material->yield > 0 || material->creep > 0;
}

static void set_limits(sim_crack_face *pane, const sim_model *model, uint32_t beyond)
{
    pane->strength = pane->tear = HUGE_VAL;
    if (pane->mark == FEM_NONE)
        return;
    uint32_t crack = model->asset.cracks.face_cracks[pane->mark];
    double value = model->asset.cracks.trigger_values[crack];
    for (int side = 0; side < 2; side++) {
        const fem_material *material =
            fem_element_material(&model->asset.materials, (side ? beyond : pane->face) / 4);
        if (model->asset.cracks.triggers[crack] == FEM_TRIGGER_STRENGTH)
            pane->strength =
                fem_min(pane->strength, value > 0 ? value : or_infinite(material->strength));
        if (can_flow(material))
            pane->tear = fem_min(pane->tear, or_infinite(material->tear_strain));
    }
}

/* Also gives the face's area of material, as a vector out of its tet. */
static sim_crack_face make_pane(const sim_fracture_graph *graph, const sim_model *model,
                                uint32_t face, fem_vec3 *area)
{
    const fem_mesh *mesh = &model->asset.mesh;
    uint32_t beyond = graph->neighbours[face];
    sim_crack_face pane = {.face = face, .mark = graph->marks[face]};
    fem_vec3 points[3];
    for (int i = 0; i < 3; i++) {
        pane.nodes[i] = mesh->tets[face / 4][FEM_TET_FACES[face % 4][i]];
        points[i] = mesh->nodes[pane.nodes[i]];
        pane.centre = fem_add_scaled(pane.centre, 1.0 / 3, points[i]);
    }
    *area = fem_scale(fem_cross(fem_sub(points[1], points[0]), fem_sub(points[2], points[0])),
                      (fem_mesh_fill(mesh, face / 4) + fem_mesh_fill(mesh, beyond / 4)) / 4);
    pane.area = fem_length(*area);
    if (pane.mark != FEM_NONE)
        pane.normal =
            fem_scale(fem_unit(fem_from_floats(model->asset.cracks.face_normals[pane.mark])),
                      model->asset.cracks.faces[pane.mark][0] == face ? 1 : -1);
    set_limits(&pane, model, beyond);
    return pane;
}

static void add_wall(sim_fracture_graph *graph, const sim_model *model, const uint32_t *faces,
                     size_t count)
{
    sim_interface wall = {
        {graph->tet_grains[faces[0] / 4], graph->tet_grains[graph->neighbours[faces[0]] / 4]},
        (uint32_t)graph->panes.count,
        (uint32_t)(graph->panes.count + count),
        true};
    fem_vec3 sum = {0};
    double jagged = 0, smooth = 0;
    for (size_t i = 0; i < count; i++) {
        fem_vec3 area;
        sim_crack_face pane = make_pane(graph, model, faces[i], &area);
        pane.wall = (uint32_t)graph->walls.count;
        sum = fem_add(sum, area);
        jagged += pane.area;
        smooth += fem_dot(area, pane.normal);
        wall.brittle &=
            pane.strength <
            or_infinite(fem_element_material(&model->asset.materials, faces[i] / 4)->yield);
        FEM_PUSH(graph->panes, pane);
    }
    double projection = fem_max(fem_max(smooth, fem_length(sum)) / jagged, LEAST_PROJECTION);
    for (uint32_t p = wall.first_pane; p < wall.end_pane; p++) {
        sim_crack_face *pane = &graph->panes.items[p];
        pane->area *= projection;
        if (pane->mark == FEM_NONE)
            pane->normal = fem_unit(sum);
    }
    FEM_PUSH(graph->walls, wall);
}

static void index_nodes(sim_fracture_graph *graph, size_t node_count)
{
    uint32_t *nodes = FEM_NEW(uint32_t, 3 * graph->panes.count);
    for (size_t i = 0; i < 3 * graph->panes.count; i++) {
        const sim_crack_face *pane = &graph->panes.items[i / 3];
        nodes[i] = pane->mark == FEM_NONE ? FEM_NONE : pane->nodes[i % 3];
    }
    graph->node_panes = fem_groups_by_label(nodes, 3 * graph->panes.count, node_count);
    fem_free(nodes);
}

static void find_cellular(sim_fracture_graph *graph, const fem_cracks *cracks)
{
    bool *cellular = fem_cracks_cellular(cracks);
    for (size_t p = 0; p < graph->panes.count; p++) {
        sim_crack_face *pane = &graph->panes.items[p];
        pane->cellular = pane->mark != FEM_NONE && cellular[cracks->face_cracks[pane->mark]];
    }
    fem_free(cellular);
}

void sim_graph_find_interfaces(sim_fracture_graph *graph, const sim_model *model)
{
    fem_indices faces = {0};
    FEM_LIST(uint64_t) keys = {0};
    FEM_RESERVE(faces, 1);
    FEM_RESERVE(keys, 1);
    for (uint32_t face = 0; face < 4 * model->asset.mesh.tet_count; face++) {
        uint32_t beyond = graph->neighbours[face];
        if (beyond == FEM_NONE)
            continue;
        uint64_t own = graph->tet_grains[face / 4], other = graph->tet_grains[beyond / 4];
        if (own < other) {
            FEM_PUSH(faces, face);
            FEM_PUSH(keys, own << 33 | other << 1 | (graph->marks[face] == FEM_NONE));
        }
    }
    uint32_t *order = fem_order_by_key(keys.items, keys.count);
    uint32_t *sorted = FEM_NEW(uint32_t, faces.count);
    for (size_t first = 0, end = 0; first < faces.count; first = end) {
        for (; end < faces.count && keys.items[order[end]] == keys.items[order[first]]; end++)
            sorted[end] = faces.items[order[end]];
        add_wall(graph, model, sorted + first, end - first);
    }
    index_nodes(graph, model->asset.mesh.node_count);
    find_cellular(graph, &model->asset.cracks);
    fem_free(sorted);
    fem_free(order);
    fem_free(keys.items);
    fem_free(faces.items);
}
