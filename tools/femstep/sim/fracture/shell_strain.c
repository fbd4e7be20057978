/* The strain of a shell, from the positions of its nodes alone. A face's membrane strain is the
 * Green strain of its diagonals, and its curvature comes from the changes of dihedral angle at its
 * sides (Grinspun et al., 2006):
 *
 *   curvature = sum of angle * length / (2 area) * t t^T,    t: unit, across the side */
#include "fracture/shell_strain.h"

#include "fracture/graph.h"

/* A crack under a sustained load relieves this fraction of its piece's bounding radius. The next
 * step finds the true strain. */
static const double RELIEF_SHARE = 0.7;

/* A blow makes a dimple of radius DIMPLE sqrt(radius thickness) in a shell (Reissner, 1946). In its
 * time, a crack unloads the wall for this fraction of that. */
static const double DIMPLE = 2.5, IMPACT_RELIEF = 0.6;

/* Once the wall has cracked, this share of a blow's energy spreads through it. Its radial strain,
 * which opens rings, is a share of the hoop strain. */
static const double SPREAD_SHARE = 0.25, RADIAL_SHARE = 0.85;

/* Sums over the faces at a node, by area. */
typedef struct {
    fem_mat3 stretch, bend;
} tensors;

void sim_strain_set(sim_strain *e, fem_vec3 normal, fem_vec3 first, double along, double across,
                    double shear)
{
    double half = (along - across) / 2, radius = sqrt(half * half + shear * shear);
    double x = half >= 0 ? half + radius : shear, y = half >= 0 ? shear : radius - half;
    e->major = (along + across) / 2 + radius;
    e->minor = (along + across) / 2 - radius;
    e->direction = radius > 0
                       ? fem_unit(fem_add_scaled(fem_scale(first, x), y, fem_cross(normal, first)))
                       : first;
}

/* The node's piece, if that is the `only` one; or with none such, if it deforms. */
static const sim_piece *measured_piece(const sim_body *body, const sim_piece *only, uint32_t node)
{
    const sim_piece *piece = body->pieces.items[body->topology.node_pieces[node]];
    return (only ? piece == only : sim_piece_deforms(piece)) ? piece : NULL;
}

/* The Green strain, times the face's area. */
static fem_mat3 stretch_of(const fem_vec3 *rest, const fem_vec3 *now, const uint32_t face[4],
                           bool rotates)
{
    uint32_t last = face[face[3] == FEM_NONE ? 0 : 3];
    fem_vec3 a = fem_sub(rest[face[2]], rest[face[0]]), b = fem_sub(rest[last], rest[face[1]]);
    fem_vec3 p = fem_sub(fem_sub(now[face[2]], now[face[0]]), a);
    fem_vec3 q = fem_sub(fem_sub(now[last], now[face[1]]), b);
    fem_vec3 normal = fem_cross(a, b);
    double square = fem_dot(normal, normal);
    fem_vec3 g = fem_cross(b, normal), h = fem_cross(normal, a); /* the duals, times `square` */
    double aa = fem_dot(a, p) + rotates * fem_dot(p, p) / 2;
    double bb = fem_dot(b, q) + rotates * fem_dot(q, q) / 2;
    double ab = (fem_dot(a, q) + fem_dot(b, p) + rotates * fem_dot(p, q)) / 2;
    fem_mat3 sum = fem_mat_add_scaled(fem_mat_outer(g, fem_add_scaled(fem_scale(g, aa), ab, h)), 1,
                                      fem_mat_outer(h, fem_add_scaled(fem_scale(h, bb), ab, g)));
    return fem_mat_scale(sum, 0.5 / (square * sqrt(square)));
}

/* The same for woven fabric, whose threads run along the sides and bear only tension. */
static fem_mat3 thread_strain(const sim_tear_graph *graph, const fem_vec3 *now,
                              const uint32_t face[4])
{
    const fem_vec3 *rest = graph->mesh->nodes;
    int size = fem_face_size(face);
    double share = 2 * fem_length(fem_face_area(rest, face)) / size;
    fem_mat3 sum = {0};
    for (int i = 0; i < size; i++) {
        fem_vec3 before = fem_sub(rest[face[(i + 1) % size]], rest[face[i]]);
        double length = fem_length(before);
        double strain = fem_distance(now[face[(i + 1) % size]], now[face[i]]) / length - 1;
        if (strain > 0)
            sum = fem_mat_add_scaled(
                sum, share * sim_equivalent_strain(graph, strain) / (length * length),
                fem_mat_outer(before, before));
    }
    return sum;
}

/* Each side bends the two nodes that it joins. Three or more faces at a side make no hinge. */
static void add_bends(tensors *sums, const sim_body *body, const sim_piece *only,
                      const fem_vec3 *now)
{
    const sim_tear_graph *graph = body->tear_graph;
    const fem_mesh *mesh = &body->topology.mesh;
    fem_vec3 *normals = FEM_NEW(fem_vec3, mesh->face_count);
    for (size_t f = 0; f < mesh->face_count; f++)
        if (measured_piece(body, only, mesh->faces[f][0]))
            normals[f] = fem_unit(fem_face_area(now, mesh->faces[f]));
    for (uint32_t side = 0; side < 4 * mesh->face_count; side++) {
        uint32_t other = graph->rings[side], from = fem_corner_node(mesh, side);
        if (other <= side || graph->rings[other] != side || !measured_piece(body, only, from))
            continue;
        uint32_t ends[2] = {from, sim_side_end(mesh, side)};
        double dihedral = sim_side_dihedral(graph, side, now, normals) - graph->dihedrals[side];
        fem_vec3 along = fem_sub(mesh->nodes[ends[1]], mesh->nodes[from]);
        double size = remainder(dihedral, 2 * FEM_PI) / fem_length(along) *
                      fem_face_size(mesh->faces[side / 4]) / 2;
        for (int i = 0; i < 2; i++) {
            fem_vec3 across = fem_cross(graph->nodes[ends[i]].normal, along);
            sums[ends[i]].bend =
                fem_mat_add_scaled(sums[ends[i]].bend, size, fem_mat_outer(across, across));
        }
    }
    fem_free(normals);
}

/* The engineering strain for a Green strain. */
static double engineering_strain(double green)
{
    return sqrt(fem_max(1 + 2 * green, 0)) - 1;
}

static sim_strain principal_of(const tensors *sum, const sim_tear_node *node, double thickness,
                               int side)
{
    fem_mat3 strain = fem_mat_scale(
        fem_mat_add_scaled(sum->stretch, side * thickness / 2, sum->bend), 1 / node->area);
    fem_vec3 first = fem_perpendicular(node->normal), second = fem_cross(node->normal, first);
    fem_vec3 image = fem_mat_apply(strain, first);
    sim_strain principal = {0};
    sim_strain_set(&principal, node->normal, first, fem_dot(first, image),
                   fem_dot(second, fem_mat_apply(strain, second)), fem_dot(second, image));
    return principal;
}

static const fem_material *material_at(const sim_tear_graph *graph, uint32_t node)
{
    return fem_element_material(&graph->body->asset->materials,
                                graph->corners.members[graph->corners.start[node]] / 4);
}

static void to_plane_stress(sim_strain *e, double poisson)
{
    double major = e->major, scale = 1 / (1 - poisson * poisson);
    e->major = scale * (major + poisson * e->minor);
    e->minor = scale * (e->minor + poisson * major);
}

/* Where the nodes will be after the time `lead`, each in its piece's frame. */
static fem_vec3 *locate(const sim_body *body, double lead)
{
    const fem_mesh *mesh = &body->topology.mesh;
    fem_vec3 *now = FEM_NEW(fem_vec3, mesh->node_count);
    for (uint32_t n = 0; n < mesh->node_count; n++) {
        const sim_piece *piece = measured_piece(body, NULL, n);
        if (!piece)
            continue;
        uint32_t row = body->node_numbers[n];
        now[n] = fem_add_scaled(fem_add(mesh->nodes[n], fem_from_float4(piece->flex->state.u[row])),
                                lead, fem_from_float4(piece->flex->state.d[row]));
    }
    return now;
}

/* Sets the strains for these positions, and frees the latter. */
static void measure(sim_strain *strains, const sim_body *body, const sim_piece *only, fem_vec3 *now)
{
    const sim_tear_graph *graph = body->tear_graph;
    const fem_mesh *mesh = &body->topology.mesh;
    bool woven = fem_is_woven(&body->asset->materials) && !graph->bends;
    tensors *sums = FEM_NEW(tensors, mesh->node_count);
    for (size_t f = 0; f < mesh->face_count; f++) {
        const uint32_t *face = mesh->faces[f];
        if (!measured_piece(body, only, face[0]))
            continue;
        fem_mat3 stretch = woven ? thread_strain(graph, now, face)
                                 : stretch_of(mesh->nodes, now, face, body->model->law->objective);
        for (int i = 0; i < fem_face_size(face); i++)
            sums[face[i]].stretch = fem_mat_add_scaled(sums[face[i]].stretch, 1, stretch);
    }
    if (graph->bends)
        add_bends(sums, body, only, now);
    for (uint32_t n = 0; n < mesh->node_count; n++) {
        const sim_piece *piece = measured_piece(body, only, n);
        for (int side = 1; piece && side >= (graph->bends ? -1 : 1); side -= 2) {
            sim_strain e = principal_of(&sums[n], &graph->nodes[n], mesh->thickness[n], side);
            e.major = woven ? e.major : sim_equivalent_strain(graph, engineering_strain(e.major));
            e.minor = woven ? e.minor : sim_equivalent_strain(graph, engineering_strain(e.minor));
            if (body->model->element_type->has_rotations)
                to_plane_stress(&e, material_at(graph, n)->poisson);
            if (graph->bends && graph->nodes[n].brittleness == 1 &&
                graph->min_limit < SIM_BRITTLE_STRAIN)
                e.major = fem_max(e.major, -e.minor / SIM_CRUSHING_RATIO);
            e.relief_radius = RELIEF_SHARE * piece->bounding_radius;
            strains[n] = e.major > strains[n].major ? e : strains[n];
        }
    }
    fem_free(sums);
    fem_free(now);
}

/* With stiffness damping beta, the stress follows strain + beta * strain rate. A stiff wall that a
 * crack has unloaded relaxes over several steps, and bears no stress meanwhile. */
sim_strain *sim_shell_strains(const sim_body *body)
{
    sim_strain *strains = FEM_NEW(sim_strain, body->topology.mesh.node_count);
    measure(strains, body, NULL, locate(body, 0));
    if (body->topology.split_count == 0 || body->asset->materials.stiffness_damping == 0)
        return strains;
    sim_strain *damped = FEM_NEW(sim_strain, body->topology.mesh.node_count);
    measure(damped, body, NULL, locate(body, body->asset->materials.stiffness_damping));
    for (size_t n = 0; n < body->topology.mesh.node_count; n++)
        if (damped[n].major < strains[n].major)
            strains[n] = damped[n];
    fem_free(damped);
    return strains;
}

/* Raises the strains of a piece to those of the blow's energy as it spreads from the node `centre`:
 * sqrt(2 W / (E t A)) on the circle of area A, but never above that node's. */
static void spread_blow(sim_strain *strains, const sim_response *response, uint32_t centre,
                        double energy)
{
    const sim_piece *piece = response->piece;
    const sim_tear_graph *graph = piece->body->tear_graph;
    const fem_mesh *mesh = graph->mesh;
    const fem_material *material = material_at(graph, centre);
    double peak = strains[centre].major, volume = piece->mass / material->density;
    for (size_t n = 0; n < sim_flex_outer_count(response->flex); n++) {
        uint32_t node = response->flex->model->nodes[n];
        fem_vec3 arm = fem_sub(mesh->nodes[node], mesh->nodes[centre]);
        double reach =
            fem_length(arm) + DIMPLE * sqrt(piece->gyration_radius * mesh->thickness[centre]);
        double loaded = fem_min(FEM_PI * reach * reach * mesh->thickness[centre], volume);
        double strain = fem_min(sqrt(2 * SPREAD_SHARE * energy / (material->young * loaded)), peak);
        sim_strain *e = &strains[node];
        if (strain > e->major && node != centre)
            *e = (sim_strain){fem_unit(fem_cross(graph->nodes[node].normal, arm)), strain,
                              RADIAL_SHARE * strain, e->relief_radius, strain};
    }
}

double sim_shell_response_strains(sim_strain *strains, const sim_response *response, double force,
                                  double energy)
{
    const sim_piece *piece = response->piece;
    const fem_mesh *mesh = &piece->body->topology.mesh;
    const sim_flex *flex = response->flex;
    fem_vec3 *now = FEM_NEW(fem_vec3, mesh->node_count);
    for (size_t n = 0; n < sim_flex_outer_count(flex); n++)
        now[flex->model->nodes[n]] =
            fem_add(mesh->nodes[flex->model->nodes[n]], fem_from_float4(flex->state.z[n]));
    measure(strains, piece->body, piece, now);
    uint32_t worst = flex->model->nodes[0];
    for (size_t n = 0; n < sim_flex_outer_count(flex); n++) {
        uint32_t node = flex->model->nodes[n];
        sim_strain *e = &strains[node];
        e->impact_strain = e->major *= force / response->scale;
        e->minor *= force / response->scale;
        e->relief_radius =
            IMPACT_RELIEF * DIMPLE * sqrt(piece->gyration_radius * mesh->thickness[node]);
        worst = e->major > strains[worst].major ? node : worst;
    }
    double overload = strains[worst].major / piece->body->tear_graph->min_limit;
    if (overload > 1)
        spread_blow(strains, response, worst, energy);
    return overload;
}

double sim_shell_overload(const sim_tear_graph *graph, const sim_strain *strains)
{
    double peak = 0;
    for (uint32_t n = 0; n < graph->mesh->node_count; n++) {
        uint32_t at = graph->nodes[n].proxy == FEM_NONE ? n : graph->nodes[n].proxy;
        for (size_t i = 0; i < sim_spoke_count(graph, at); i++)
            peak = fem_max(peak, strains[n].major / graph->limits[sim_spoke_at(graph, at, i).side]);
    }
    return peak;
}
