#include "fracture/tear.h"

sim_tear sim_tear_new(sim_body *body)
{
    const fem_mesh *mesh = &body->topology.mesh;
    return (sim_tear){.body = body,
                      .graph = body->tear_graph,
                      .open = FEM_NEW(uint8_t, 4 * mesh->face_count),
                      .cuts = FEM_NEW(uint8_t, mesh->node_count),
                      .targets = FEM_NEW(fem_vec3, mesh->node_count),
                      .has_target = FEM_NEW(bool, mesh->node_count)};
}

void sim_tear_free(sim_tear *tear)
{
    fem_free(tear->open);
    fem_free(tear->cuts);
    fem_free(tear->targets);
    fem_free(tear->has_target);
}

void sim_tear_set(sim_tear *tear, uint32_t side, bool open)
{
    const fem_mesh *mesh = &tear->graph->body->topology.mesh;
    if (tear->open[side] == open)
        return;
    tear->open_count = open ? tear->open_count + 1 : tear->open_count - 1;
    for (uint32_t other = side; tear->open[other] != open; other = tear->graph->rings[other])
        tear->open[other] = open;
    for (int i = 0; i < 2; i++) {
        uint8_t *cuts =
            &tear->cuts[fem_corner_node(mesh, i ? fem_shell_half_edge_next(mesh, side) : side)];
        *cuts = (uint8_t)(open ? FEM_MIN(*cuts + 1, UINT8_MAX) : *cuts - 1);
    }
}

/* Rewires `torn`, whose faces are its own. The first fan at a node keeps it. */
static void split_nodes(const sim_tear *tear, fem_mesh *torn, fem_indices *parents,
                        fem_indices *rewired)
{
    const fem_mesh *mesh = &tear->graph->body->topology.mesh;
    uint32_t *fans = fem_shell_fans(mesh, tear->graph->rings, tear->open);
    bool *kept = FEM_NEW(bool, mesh->node_count);
    for (uint32_t corner = 0; corner < 4 * mesh->face_count; corner++) {
        uint32_t node = fem_corner_node(mesh, corner), leader = fem_sets_find(fans, corner);
        if (node == FEM_NONE)
            continue;
        uint32_t chosen = fem_corner_node(torn, leader);
        if (leader == corner && kept[node]) {
            FEM_PUSH(*parents, node);
            chosen = (uint32_t)torn->node_count++;
        }
        kept[node] = true;
        if (chosen == node)
            continue;
        torn->faces[corner / 4][corner % 4] = chosen;
        FEM_PUSH(*rewired, corner);
        FEM_PUSH(*rewired, chosen);
    }
    fem_free(kept);
    fem_free(fans);
}

static void add_slides(fem_split *split, const sim_tear *tear, fem_pool *pool)
{
    fem_mesh mesh = tear->graph->body->topology.mesh;
    mesh.nodes = fem_pool_adopt(pool, fem_copy(mesh.nodes, mesh.node_count, sizeof *mesh.nodes));
    mesh.thickness =
        fem_pool_adopt(pool, fem_copy(mesh.thickness, mesh.node_count, sizeof(double)));
    if (mesh.inner)
        mesh.inner =
            fem_pool_adopt(pool, fem_copy(mesh.inner, mesh.node_count, sizeof *mesh.inner));
    fem_indices slid = {0};
    sim_tear_remesh(tear, &mesh, &slid);
    split->slid_count = slid.count;
    split->slid = fem_pool_adopt(pool, slid.items);
    split->slides = FEM_TAKE(pool, fem_node_relocation, slid.count);
    for (size_t i = 0; i < slid.count; i++) {
        uint32_t n = slid.items[i];
        split->slides[i] = (fem_node_relocation){
            mesh.nodes[n], (mesh.inner ? mesh.inner : mesh.nodes)[n], mesh.thickness[n]};
    }
}

bool sim_tear_split(const sim_tear *tear, sim_splits *splits)
{
    const sim_body *body = tear->graph->body;
    fem_mesh torn = body->topology.mesh;
    torn.faces = fem_copy(torn.faces, torn.face_count, sizeof *torn.faces);
    fem_indices parents = {0}, rewired = {0};
    split_nodes(tear, &torn, &parents, &rewired);
    if (parents.count > 0) {
        fem_pool *pool = &splits->pool;
        size_t piece_count = 0;
        fem_split split = {.body = body->index,
                           .added_count = parents.count,
                           .parents = fem_pool_adopt(pool, parents.items),
                           .rewired_count = rewired.count / 2,
                           .rewired = fem_pool_adopt(pool, rewired.items),
                           .node_count = torn.node_count,
                           .node_pieces =
                               fem_pool_adopt(pool, fem_mesh_pieces(&torn, &piece_count))};
        if (body->asset->tears.remesh)
            add_slides(&split, tear, pool);
        FEM_PUSH(splits->list, split);
    } else {
        fem_free(rewired.items);
    }
    fem_free(torn.faces);
    return parents.count > 0;
}

typedef struct {
    uint32_t node;
    uint32_t count; /* of edges that the crack has run */
} front;

static double overload(const sim_tear *tear, const sim_principal_strain *strains, uint32_t node,
                       sim_spoke spoke)
{
    const sim_tear_graph *graph = tear->graph;
    uint32_t crack = sim_side_crack(graph, spoke.side);
    if (crack == FEM_NONE || graph->body->asset->tears.roaming[crack] || tear->open[spoke.side])
        return 0;
    const fem_vec3 *rest = graph->body->topology.mesh.nodes;
    fem_vec3 across =
        fem_unit(fem_cross(graph->nodes[node].normal, fem_sub(rest[spoke.end], rest[node])));
    return (sim_strain_along(&strains[node], across) +
            sim_strain_along(&strains[spoke.end], across)) /
           2 / graph->limits[spoke.side];
}

void sim_tear_grow_pattern(sim_tear *tear, const sim_principal_strain *strains)
{
    const sim_tear_graph *graph = tear->graph;
    FEM_LIST(front) fronts = {0};
    for (uint32_t n = 0; n < graph->body->topology.mesh.node_count; n++)
        if (strains[n].major > 0)
            FEM_PUSH(fronts, (front){n, graph->nodes[n].role == SIM_TEAR_NODE_TIP});
    for (size_t next = 0; next < fronts.count; next++) {
        front at = fronts.items[next];
        double intensity = at.count > 0 ? sim_tear_intensity(tear, at.node, at.count - 1) : 1;
        for (size_t i = 0; i < sim_spoke_count(graph, at.node); i++) {
            sim_spoke spoke = sim_spoke_at(graph, at.node, i);
            if (!(intensity * overload(tear, strains, at.node, spoke) > 1))
                continue;
            sim_tear_set(tear, spoke.side, true);
            FEM_PUSH(fronts, (front){spoke.end, at.count + 1});
            if (at.count == 0)
                FEM_PUSH(fronts, (front){at.node, 1});
        }
    }
    fem_free(fronts.items);
}
