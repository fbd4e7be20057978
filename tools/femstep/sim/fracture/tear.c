#include "fracture/tear.h"

sim_tear sim_tear_new(sim_body *body)
{
    const fem_mesh *mesh = &body->topology.mesh;
    return (sim_tear){.body = body,
                      .weave = body->tear_graph,
                      .open = FEM_NEW(uint8_t, 4 * mesh->face_count),
                      .cuts = FEM_NEW(uint8_t, mesh->node_count),
                      .aims = FEM_NEW(fem_vec3, mesh->node_count),
                      .aimed = FEM_NEW(bool, mesh->node_count)};
}

void sim_tear_free(sim_tear *rent)
{
    fem_free(rent->open);
    fem_free(rent->cuts);
    fem_free(rent->aims);
    fem_free(rent->aimed);
}

void sim_tear_set(sim_tear *rent, uint32_t side, bool open)
{
    const fem_mesh *mesh = &rent->weave->body->topology.mesh;
    if (rent->open[side] == open)
        return;
    rent->open_count = open ? rent->open_count + 1 : rent->open_count - 1;
    for (uint32_t other = side; rent->open[other] != open; other = rent->weave->rings[other])
        rent->open[other] = open;
    for (int i = 0; i < 2; i++) {
        uint8_t *cuts =
            &rent->cuts[fem_corner_node(mesh, i ? fem_shell_half_edge_next(mesh, side) : side)];
        *cuts = (uint8_t)(open ? FEM_MIN(*cuts + 1, UINT8_MAX) : *cuts - 1);
    }
}

/* Rewires `torn`, whose faces are its own. The first fan at a node keeps it. */
static void split_nodes(const sim_tear *rent, fem_mesh *torn, fem_indices *parents,
                        fem_indices *rewired)
{
    const fem_mesh *mesh = &rent->weave->body->topology.mesh;
    uint32_t *fans = fem_shell_fans(mesh, rent->weave->rings, rent->open);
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

static void add_slides(fem_split *split, const sim_tear *rent, fem_pool *pool)
{
    fem_mesh mesh = rent->weave->body->topology.mesh;
    mesh.nodes = fem_pool_adopt(pool, fem_copy(mesh.nodes, mesh.node_count, sizeof *mesh.nodes));
    mesh.thickness =
        fem_pool_adopt(pool, fem_copy(mesh.thickness, mesh.node_count, sizeof(double)));
    if (mesh.inner)
        mesh.inner =
            fem_pool_adopt(pool, fem_copy(mesh.inner, mesh.node_count, sizeof *mesh.inner));
    fem_indices slid = {0};
    sim_tear_remesh(rent, &mesh, &slid);
    split->slid_count = slid.count;
    split->slid = fem_pool_adopt(pool, slid.items);
    split->slides = FEM_TAKE(pool, fem_node_relocation, slid.count);
    for (size_t i = 0; i < slid.count; i++) {
        uint32_t n = slid.items[i];
        split->slides[i] = (fem_node_relocation){
            mesh.nodes[n], (mesh.inner ? mesh.inner : mesh.nodes)[n], mesh.thickness[n]};
    }
}

bool sim_tear_split(const sim_tear *rent, sim_splits *splits)
{
    const sim_body *body = rent->weave->body;
    fem_mesh torn = body->topology.mesh;
    torn.faces = fem_copy(torn.faces, torn.face_count, sizeof *torn.faces);
    fem_indices parents = {0}, rewired = {0};
    split_nodes(rent, &torn, &parents, &rewired);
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
            add_slides(&split, rent, pool);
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

static double overload(const sim_tear *rent, const sim_principal_strain *pulls, uint32_t node,
                       sim_spoke spoke)
{
    const sim_tear_graph *weave = rent->weave;
    uint32_t crack = sim_tear_topology_crack(weave, spoke.side);
    if (crack == FEM_NONE || weave->body->asset->tears.roaming[crack] || rent->open[spoke.side])
        return 0;
    const fem_vec3 *rest = weave->body->topology.mesh.nodes;
    fem_vec3 across =
        fem_unit(fem_cross(weave->nodes[node].normal, fem_sub(rest[spoke.end], rest[node])));
    return (sim_strain_along(&pulls[node], across) + sim_strain_along(&pulls[spoke.end], across)) /
           2 / weave->limits[spoke.side];
}

void sim_tear_grow_pattern(sim_tear *rent, const sim_principal_strain *pulls)
{
    const sim_tear_graph *weave = rent->weave;
    FEM_LIST(front) fronts = {0};
    for (uint32_t n = 0; n < weave->body->topology.mesh.node_count; n++)
        if (pulls[n].major > 0)
            FEM_PUSH(fronts, (front){n, weave->nodes[n].role == SIM_TEAR_NODE_TIP});
    for (size_t next = 0; next < fronts.count; next++) {
        front at = fronts.items[next];
        double drive = at.count > 0 ? sim_tear_drive(rent, at.node, at.count - 1) : 1;
        for (size_t i = 0; i < sim_spoke_count(weave, at.node); i++) {
            sim_spoke spoke = sim_spoke_at(weave, at.node, i);
            if (!(drive * overload(rent, pulls, at.node, spoke) > 1))
                continue;
            sim_tear_set(rent, spoke.side, true);
            FEM_PUSH(fronts, (front){spoke.end, at.count + 1});
            if (at.count == 0)
                FEM_PUSH(fronts, (front){at.node, 1});
        }
    }
    fem_free(fronts.items);
}
