/* The faces and interfaces between a body's cells. */
#include "fracture/graph.h"

#include <string.h>

/* The projected area of an interface is at least this fraction of its faces' area. */
static const double MIN_PROJECTION = 0.2;

/* A face stands for the tets within this many radii of the smaller of its cells. */
static const double REACH = 1.5;

static double or_infinite(double limit)
{
    return limit > 0 ? limit : HUGE_VAL;
}

/* A crack that is given a strength of its own has a toughness in proportion. */
static void set_limits(sim_crack_face *face, const fem_asset *asset, uint32_t beyond,
                       const bool *cellular)
{
    face->strength = face->bulk_strength = face->tear = HUGE_VAL;
    if (face->mark == FEM_NONE)
        return;
    uint32_t crack = asset->cracks.face_cracks[face->mark];
    double value = asset->cracks.trigger_values[crack], yield = HUGE_VAL;
    face->toughness = HUGE_VAL;
    for (int side = 0; side < 2; side++) {
        uint32_t tet = (side ? beyond : face->tet_face) / 4;
        const fem_material *material = fem_element_material(&asset->materials, tet);
        double toughness = fem_element_toughness(&asset->materials, tet);
        if (asset->cracks.triggers[crack] == FEM_TRIGGER_STRENGTH) {
            double strength = value > 0 ? value : or_infinite(material->strength);
            face->strength = fem_min(face->strength, strength);
            toughness *= material->strength > 0 ? strength / material->strength : 1;
        }
        if (material->yield > 0 || material->creep > 0)
            face->tear = fem_min(face->tear, or_infinite(material->tear_strain));
        face->toughness = fem_min(face->toughness, toughness);
        yield = fem_min(yield, or_infinite(material->yield));
    }
    /* A face that is weakened, as along a grain, is so only across itself. */
    double factor = fem_face_strength(&asset->cracks, face->mark);
    if (cellular[crack])
        face->bulk_strength = face->strength * fem_max(factor, 1);
    face->strength *= factor;
    face->tear *= factor;
    face->toughness *= sim_crack_face_breaks(face) ? factor : 0;
    face->elastic = face->strength < yield;
    double young = fem_element_material(&asset->materials, face->tet_face / 4)->young;
    face->brittle = face->elastic && face->strength < SIM_BRITTLE_STRAIN * young;
}

/* Also gives the face's area of material, as a vector out of its tet. */
static sim_crack_face make_face(const sim_fracture_graph *graph, const fem_asset *asset,
                                uint32_t tet_face, fem_vec3 *area)
{
    const fem_mesh *mesh = &asset->mesh;
    uint32_t beyond = graph->neighbours[tet_face];
    sim_crack_face face = {.tet_face = tet_face, .mark = graph->marks[tet_face]};
    fem_vec3 points[3];
    for (int i = 0; i < 3; i++) {
        points[i] = mesh->nodes[mesh->tets[tet_face / 4][FEM_TET_FACES[tet_face % 4][i]]];
        face.centre = fem_add_scaled(face.centre, 1.0 / 3, points[i]);
    }
    *area = fem_scale(fem_cross(fem_sub(points[1], points[0]), fem_sub(points[2], points[0])),
                      (fem_mesh_fill(mesh, tet_face / 4) + fem_mesh_fill(mesh, beyond / 4)) / 4);
    face.area = fem_length(*area);
    if (face.mark != FEM_NONE)
        face.normal = fem_scale(fem_unit(fem_from_floats(asset->cracks.face_normals[face.mark])),
                                asset->cracks.faces[face.mark][0] == tet_face ? 1 : -1);
    return face;
}

static void add_interface(sim_fracture_graph *graph, const fem_asset *asset, const bool *cellular,
                          const uint32_t *tet_faces, size_t count)
{
    uint32_t first = (uint32_t)graph->faces.count, beyond = graph->neighbours[tet_faces[0]];
    sim_interface interface = {{graph->tet_cells[tet_faces[0] / 4], graph->tet_cells[beyond / 4]},
                               first,
                               first + (uint32_t)count};
    fem_vec3 sum = {0};
    double jagged = 0, smooth = 0;
    for (size_t i = 0; i < count; i++) {
        fem_vec3 area;
        sim_crack_face face = make_face(graph, asset, tet_faces[i], &area);
        set_limits(&face, asset, graph->neighbours[tet_faces[i]], cellular);
        face.interface = (uint32_t)graph->interfaces.count;
        sum = fem_add(sum, area);
        jagged += face.area;
        smooth += fem_dot(area, face.normal);
        FEM_PUSH(graph->faces, face);
    }
    double projection = fem_max(fem_max(smooth, fem_length(sum)) / jagged, MIN_PROJECTION);
    for (uint32_t p = interface.first_face; p < interface.end_face; p++)
        graph->faces.items[p].area *= projection;
    FEM_PUSH(graph->interfaces, interface);
}

static double distance_to(const sim_fracture_graph *graph, uint32_t tet, uint32_t face)
{
    if (face == FEM_NONE)
        return HUGE_VAL;
    return fem_distance(fem_from_float4(graph->tet_centres[tet]), graph->faces.items[face].centre);
}

static void offer_face(sim_fracture_graph *graph, fem_indices *queue, uint32_t tet, uint32_t face)
{
    const uint32_t *cells = graph->interfaces.items[graph->faces.items[face].interface].cells;
    double reach = REACH * fem_min(graph->cells[cells[0]].radius, graph->cells[cells[1]].radius);
    if (distance_to(graph, tet, face) >=
        fem_min(reach + graph->spacing, distance_to(graph, tet, graph->nearest_faces[tet])))
        return;
    graph->nearest_faces[tet] = face;
    FEM_PUSH(*queue, tet);
}

/* Spreads from the faces through their cells, but not into what was made unbreakable. */
static void find_nearest_faces(sim_fracture_graph *graph, const fem_cracks *cracks)
{
    graph->nearest_faces = FEM_TAKE(&graph->pool, uint32_t, cracks->tet_count);
    memset(graph->nearest_faces, 0xff, cracks->tet_count * sizeof *graph->nearest_faces);
    fem_indices queue = {0};
    for (uint32_t p = 0; p < graph->faces.count; p++) {
        const sim_crack_face *face = &graph->faces.items[p];
        if (!isfinite(face->bulk_strength))
            continue;
        offer_face(graph, &queue, face->tet_face / 4, p);
        offer_face(graph, &queue, graph->neighbours[face->tet_face] / 4, p);
    }
    for (size_t next = 0; next < queue.count; next++)
        for (uint32_t tet = queue.items[next], i = 0; i < 4; i++) {
            uint32_t beyond = graph->neighbours[4 * tet + i];
            if (beyond != FEM_NONE && graph->tet_cells[beyond / 4] == graph->tet_cells[tet] &&
                !(cracks->guards && cracks->guards[tet] >> i & 1))
                offer_face(graph, &queue, beyond / 4, graph->nearest_faces[tet]);
        }
    fem_free(queue.items);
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
            FEM_PUSH(keys, own << 32 | other);
        }
    }
    bool *cellular = fem_cracks_cellular(&model->asset.cracks);
    uint32_t *order = fem_order_by_key(keys.items, keys.count);
    uint32_t *sorted = FEM_NEW(uint32_t, tet_faces.count);
    for (size_t first = 0, end = 0; first < tet_faces.count; first = end) {
        for (; end < tet_faces.count && keys.items[order[end]] == keys.items[order[first]]; end++)
            sorted[end] = tet_faces.items[order[end]];
        add_interface(graph, &model->asset, cellular, sorted + first, end - first);
    }
    find_nearest_faces(graph, &model->asset.cracks);
    fem_free(cellular);
    fem_free(sorted);
    fem_free(order);
    fem_free(keys.items);
    fem_free(tet_faces.items);
}
