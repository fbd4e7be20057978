/* The faces and interfaces between a body's cells. */
#include "fracture/graph.h"

/* The projected area of an interface is at least this fraction of its faces' area. */
static const double MIN_PROJECTION = 0.2;

static double or_infinite(double limit)
{
    return limit > 0 ? limit : HUGE_VAL;
}

static void set_limits(sim_crack_face *face, const sim_model *model, uint32_t beyond)
{
    face->strength = face->tear = HUGE_VAL;
    if (face->mark == FEM_NONE)
        return;
    uint32_t crack = model->asset.cracks.face_cracks[face->mark];
    double value = model->asset.cracks.trigger_values[crack];
    for (int side = 0; side < 2; side++) {
        const fem_material *material =
            fem_element_material(&model->asset.materials, (side ? beyond : face->tet_face) / 4);
        if (model->asset.cracks.triggers[crack] == FEM_TRIGGER_STRENGTH)
            face->strength =
                fem_min(face->strength, value > 0 ? value : or_infinite(material->strength));
        if (material->yield > 0 || material->creep > 0)
            face->tear = fem_min(face->tear, or_infinite(material->tear_strain));
    }
}

/* Also gives the face's area of material, as a vector out of its tet. */
static sim_crack_face make_face(const sim_fracture_graph *graph, const sim_model *model,
                                uint32_t tet_face, fem_vec3 *area)
{
    const fem_mesh *mesh = &model->asset.mesh;
    uint32_t beyond = graph->neighbours[tet_face];
    sim_crack_face face = {.tet_face = tet_face, .mark = graph->marks[tet_face]};
    fem_vec3 points[3];
    for (int i = 0; i < 3; i++) {
        face.nodes[i] = mesh->tets[tet_face / 4][FEM_TET_FACES[tet_face % 4][i]];
        points[i] = mesh->nodes[face.nodes[i]];
        face.centre = fem_add_scaled(face.centre, 1.0 / 3, points[i]);
    }
    *area = fem_scale(fem_cross(fem_sub(points[1], points[0]), fem_sub(points[2], points[0])),
                      (fem_mesh_fill(mesh, tet_face / 4) + fem_mesh_fill(mesh, beyond / 4)) / 4);
    face.area = fem_length(*area);
    if (face.mark != FEM_NONE)
        face.normal =
            fem_scale(fem_unit(fem_from_floats(model->asset.cracks.face_normals[face.mark])),
                      model->asset.cracks.faces[face.mark][0] == tet_face ? 1 : -1);
    set_limits(&face, model, beyond);
    return face;
}

static void add_interface(sim_fracture_graph *graph, const sim_model *model,
                          const uint32_t *tet_faces, size_t count)
{
    uint32_t first = (uint32_t)graph->faces.count, beyond = graph->neighbours[tet_faces[0]];
    sim_interface interface = {{graph->tet_cells[tet_faces[0] / 4], graph->tet_cells[beyond / 4]},
                               first,
                               first + (uint32_t)count,
                               true};
    fem_vec3 sum = {0};
    double jagged = 0, smooth = 0;
    for (size_t i = 0; i < count; i++) {
        fem_vec3 area;
        sim_crack_face face = make_face(graph, model, tet_faces[i], &area);
        face.interface = (uint32_t)graph->interfaces.count;
        sum = fem_add(sum, area);
        jagged += face.area;
        smooth += fem_dot(area, face.normal);
        interface.brittle &=
            face.strength <
            or_infinite(fem_element_material(&model->asset.materials, tet_faces[i] / 4)->yield);
        FEM_PUSH(graph->faces, face);
    }
    double projection = fem_max(fem_max(smooth, fem_length(sum)) / jagged, MIN_PROJECTION);
    for (uint32_t p = interface.first_face; p < interface.end_face; p++) {
        sim_crack_face *face = &graph->faces.items[p];
        face->area *= projection;
        if (face->mark == FEM_NONE)
            face->normal = fem_unit(sum);
    }
    FEM_PUSH(graph->interfaces, interface);
}

/* Sets `node_faces`, and each face's `cellular`. */
static void index_faces(sim_fracture_graph *graph, const fem_asset *asset)
{
    uint32_t *nodes = FEM_NEW(uint32_t, 3 * graph->faces.count);
    bool *cellular = fem_cracks_cellular(&asset->cracks);
    for (size_t p = 0; p < graph->faces.count; p++) {
        sim_crack_face *face = &graph->faces.items[p];
        face->cellular = face->mark != FEM_NONE && cellular[asset->cracks.face_cracks[face->mark]];
        for (size_t i = 0; i < 3; i++)
            nodes[3 * p + i] = face->mark == FEM_NONE ? FEM_NONE : face->nodes[i];
    }
    graph->node_faces = fem_groups_by_label(nodes, 3 * graph->faces.count, asset->mesh.node_count);
    fem_free(cellular);
    fem_free(nodes);
}

void sim_graph_find_interfaces(sim_fracture_graph *graph, const sim_model *model)
{
    fem_indices tet_faces = {0};
    FEM_LIST(uint64_t) keys = {0};
    FEM_RESERVE(tet_faces, 1);
    FEM_RESERVE(keys, 1);
    for (uint32_t tet_face = 0; tet_face < 4 * model->asset.mesh.tet_count; tet_face++) {
        uint32_t beyond = graph->neighbours[tet_face];
        if (beyond == FEM_NONE)
            continue;
        uint64_t own = graph->tet_cells[tet_face / 4], other = graph->tet_cells[beyond / 4];
        if (own < other) {
            FEM_PUSH(tet_faces, tet_face);
            FEM_PUSH(keys, own << 33 | other << 1 | (graph->marks[tet_face] == FEM_NONE));
        }
    }
    uint32_t *order = fem_order_by_key(keys.items, keys.count);
    uint32_t *sorted = FEM_NEW(uint32_t, tet_faces.count);
    for (size_t first = 0, end = 0; first < tet_faces.count; first = end) {
        for (; end < tet_faces.count && keys.items[order[end]] == keys.items[order[first]]; end++)
            sorted[end] = tet_faces.items[order[end]];
        add_interface(graph, model, sorted + first, end - first);
    }
    index_faces(graph, &model->asset);
    fem_free(sorted);
    fem_free(order);
    fem_free(keys.items);
    fem_free(tet_faces.items);
}
