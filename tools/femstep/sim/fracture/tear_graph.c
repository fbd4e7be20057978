#include "fracture/tear_graph.h"

#include "mechanics/springs.h"

/* A rim whose faces span more than this angle at a node is a notch [rad]. */
static const double NOTCH_ANGLE = 1.45 * FEM_PI;

double sim_side_dihedral(const sim_tear_graph *graph, uint32_t side, const fem_vec3 *positions,
                         const fem_vec3 *normals)
{
    const fem_mesh *mesh = graph->mesh;
    fem_vec3 along =
        fem_sub(positions[sim_side_end(mesh, side)], positions[fem_corner_node(mesh, side)]);
    fem_vec3 own = normals[side / 4], other = normals[graph->rings[side] / 4];
    return atan2(fem_dot(fem_cross(own, other), along), fem_dot(own, other) * fem_length(along));
}

double sim_equivalent_strain(const sim_tear_graph *graph, double strain)
{
    double limit = graph->body->asset->materials.stretch_limit;
    if (!(limit > 0 && strain > FEM_LIMIT_ONSET * limit))
        return strain;
    double share = (strain / limit - FEM_LIMIT_ONSET) / (1 - FEM_LIMIT_ONSET);
    return strain + FEM_LIMIT_STIFFENING * limit * (share < 1 ? share * share : 2 * share - 1);
}

/* The strain at which a material tears under a strength; `*elastic` receives its elastic part. */
static double breaking_strain(const fem_material *m, double strength, double ductility,
                              double *elastic)
{
    bool yields = m->yield > 0 && !(strength > 0 && strength <= m->yield);
    *elastic = (yields ? m->yield : strength) / m->young;
    if (ductility >= 0)
        return *elastic + ductility > 0 ? *elastic + ductility : HUGE_VAL;
    if (!yields)
        return strength > 0 ? *elastic : HUGE_VAL;
    double flow = m->tear_strain > 0 ? m->tear_strain : HUGE_VAL;
    if (strength > 0 && m->hardening > 0)
        flow = fem_min(flow, (strength - m->yield) / m->hardening);
    return *elastic + flow;
}

static void limit_side(sim_tear_graph *graph, uint32_t side)
{
    const sim_body *body = graph->body;
    const fem_tears *tears = &body->asset->tears;
    uint32_t crack = sim_side_crack(graph, side);
    graph->limits[side] = HUGE_VAL;
    if (crack == FEM_NONE)
        return;
    uint32_t ends[2] = {fem_corner_node(graph->mesh, side), sim_side_end(graph->mesh, side)};
    const fem_material *material = fem_element_material(&body->asset->materials, side / 4);
    double value = tears->trigger_values[crack], elastic = 0, limit = HUGE_VAL;
    double concentration = 0;
    if (tears->triggers[crack] == FEM_TRIGGER_STRENGTH) {
        double strength = value > 0 ? value : material->strength;
        double toughness = fem_element_toughness(&body->asset->materials, side / 4);
        limit = breaking_strain(material, strength, tears->ductility, &elastic);
        if (toughness > 0 && elastic == limit)
            concentration = (material->strength > 0 ? material->strength : strength) *
                            sqrt(FEM_PI * graph->spacing) / toughness;
        limit *= fem_side_strength(tears, side);
        elastic *= fem_side_strength(tears, side);
    }
    if (tears->triggers[crack] == FEM_TRIGGER_THRESHOLD && tears->roaming[crack] && value > 0)
        limit = elastic = sim_equivalent_strain(graph, value / graph->spacing);
    graph->limits[side] = limit;
    graph->min_limit = fem_min(graph->min_limit, limit);
    for (int i = 0; i < 2 && isfinite(limit); i++) {
        sim_tear_node *node = &graph->nodes[ends[i]];
        node->brittleness = fem_max(node->brittleness, elastic / limit);
        node->concentration = fem_max(node->concentration, concentration);
        if (tears->roaming[crack])
            node->limit = fem_min(node->limit, limit);
    }
}

static void find_role(sim_tear_graph *graph, uint32_t n)
{
    const fem_mesh *mesh = graph->mesh;
    sim_tear_node *node = &graph->nodes[n];
    uint32_t origins[2] = {0}, rims = 0, torn = 0;
    double angle = 0;
    fem_vec3 last = {0};
    for (size_t i = 0; i < sim_spoke_count(graph, n); i++) {
        sim_spoke spoke = sim_spoke_at(graph, n, i);
        fem_vec3 direction = fem_unit(fem_sub(mesh->nodes[spoke.end], mesh->nodes[n]));
        angle += i % 2 ? acos(fem_clamp(fem_dot(direction, last), -1, 1)) : 0;
        last = direction;
        if (graph->rings[spoke.side] != spoke.side)
            continue;
        origins[rims++ % 2] = graph->body->topology.node_origins[spoke.end];
        torn += sim_side_is_torn(graph, spoke.side);
        node->behind = fem_add(node->behind, direction);
    }
    node->behind = fem_unit(node->behind);
    node->torn = torn > 0;
    node->role = rims == 0 ? SIM_TEAR_NODE_INNER : SIM_TEAR_NODE_RIM;
    if (rims == 2 && torn == 2 && origins[0] == origins[1])
        node->role = SIM_TEAR_NODE_TIP;
    if (rims == 2 && torn == 0 && angle > NOTCH_ANGLE)
        node->role = SIM_TEAR_NODE_NOTCH;
}

/* Of the marked sides at a node, those of patterns; and their length in all. */
static size_t count_pattern_sides(const sim_tear_graph *graph, uint32_t n, double *length)
{
    size_t count = 0;
    for (size_t i = 0; i < sim_spoke_count(graph, n); i += 2) {
        sim_spoke spoke = sim_spoke_at(graph, n, i);
        if (isfinite(graph->limits[spoke.side]) &&
            !graph->body->asset->tears.roaming[sim_side_crack(graph, spoke.side)]) {
            count++;
            *length += fem_distance(graph->mesh->nodes[n], graph->mesh->nodes[spoke.end]) / 2;
        }
    }
    return count;
}

/* A pattern has cells if its cracks meet. They stand for the wall within about a cell's width. */
static void find_proxies(sim_tear_graph *graph)
{
    const fem_vec3 *rest = graph->mesh->nodes;
    fem_indices queue = {0};
    double length = 0, junctions = 0;
    for (uint32_t n = 0; n < graph->mesh->node_count; n++) {
        size_t count = count_pattern_sides(graph, n, &length);
        junctions += count > 2;
        graph->nodes[n].proxy = count > 0 ? n : FEM_NONE;
        if (count > 0)
            FEM_PUSH(queue, n);
    }
    for (size_t next = 0; next < queue.count && junctions > 0; next++)
        for (size_t i = 0; i < sim_spoke_count(graph, queue.items[next]); i++) {
            uint32_t proxy = graph->nodes[queue.items[next]].proxy,
                     end = sim_spoke_at(graph, queue.items[next], i).end;
            if (graph->nodes[end].proxy == FEM_NONE &&
                fem_distance(rest[end], rest[proxy]) < length / junctions) {
                graph->nodes[end].proxy = proxy;
                FEM_PUSH(queue, end);
            }
        }
    fem_free(queue.items);
}

static void free_connectivity(sim_tear_graph *graph)
{
    fem_free(graph->rings);
    fem_free(graph->nodes);
    fem_groups_free(&graph->corners);
}

static void build_connectivity(sim_tear_graph *graph)
{
    const fem_mesh *mesh = graph->mesh;
    size_t side_count = 4 * mesh->face_count;
    graph->split_count = graph->body->topology.split_count;
    graph->rings = fem_shell_edge_rings(mesh);
    graph->corners = fem_groups_by_label(mesh->faces[0], side_count, mesh->node_count);
    graph->nodes = FEM_NEW(sim_tear_node, mesh->node_count);
    fem_vec3 *normals = FEM_NEW(fem_vec3, mesh->face_count);
    for (size_t f = 0; f < mesh->face_count; f++) {
        fem_vec3 area = fem_face_area(mesh->nodes, mesh->faces[f]);
        normals[f] = fem_unit(area);
        for (int i = 0; i < fem_face_size(mesh->faces[f]); i++) {
            sim_tear_node *node = &graph->nodes[mesh->faces[f][i]];
            node->normal = fem_add(node->normal, area);
            node->area += fem_length(area);
        }
    }
    for (uint32_t n = 0; n < mesh->node_count; n++) {
        graph->nodes[n].normal = fem_unit(graph->nodes[n].normal);
        graph->nodes[n].limit = HUGE_VAL;
        find_role(graph, n);
    }
    graph->min_limit = HUGE_VAL;
    for (uint32_t side = 0; side < side_count; side++) {
        limit_side(graph, side);
        if (graph->rings[side] != side)
            graph->dihedrals[side] = sim_side_dihedral(graph, side, mesh->nodes, normals);
    }
    find_proxies(graph);
    fem_free(normals);
}

sim_tear_graph *sim_tear_graph_new(const sim_body *body)
{
    const fem_mesh *mesh = &body->topology.mesh;
    sim_tear_graph *graph = FEM_NEW(sim_tear_graph, 1);

    graph->body = body;
    graph->mesh = mesh;
    graph->unbroken_rings = fem_shell_edge_rings(&body->asset->mesh);
    graph->bends = mesh->inner || !fem_has_model(&body->asset->materials, "springs");
    graph->limits = FEM_NEW(double, 4 * mesh->face_count);
    graph->dihedrals = FEM_NEW(double, 4 * mesh->face_count);
    double count = 0;
    for (uint32_t side = 0; side < 4 * mesh->face_count; side++)
        if (fem_corner_node(mesh, side) != FEM_NONE) {
            fem_vec3 start = mesh->nodes[fem_corner_node(mesh, side)];
            double length = fem_distance(start, mesh->nodes[sim_side_end(mesh, side)]);
            graph->spacing += (length - graph->spacing) / ++count;
        }
    build_connectivity(graph);
    return graph;
}

void sim_tear_graph_update(sim_tear_graph *graph)
{
    if (graph->split_count == graph->body->topology.split_count)
        return;
    free_connectivity(graph);
    build_connectivity(graph);
}

void sim_tear_graph_free(sim_tear_graph *graph)
{
    if (!graph)
        return;
    free_connectivity(graph);
    fem_free(graph->unbroken_rings);
    fem_free(graph->limits);
    fem_free(graph->dihedrals);
    fem_free(graph);
}
