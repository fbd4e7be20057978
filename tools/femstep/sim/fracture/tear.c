#include "fracture/tear.h"

void sim_tear_open(sim_tear *tear, uint32_t side)
{
    if (tear->open[side])
        return;
    tear->open_count++;
    for (uint32_t other = side; !tear->open[other]; other = tear->graph->rings[other])
        tear->open[other] = true;
    uint32_t ends[2] = {fem_corner_node(tear->graph->mesh, side),
                        sim_side_end(tear->graph->mesh, side)};
    for (int i = 0; i < 2; i++)
        tear->cuts[ends[i]] = (uint8_t)FEM_MIN(tear->cuts[ends[i]] + 1, UINT8_MAX);
}

/* Rewires `torn`, whose faces are its own. The first fan at a node keeps it. */
static void split_nodes(const sim_tear *tear, fem_mesh *torn, fem_indices *parents,
                        fem_indices *rewired)
{
    const fem_mesh *mesh = tear->graph->mesh;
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

static void add_slides(fem_split *split, sim_tear *tear, fem_pool *pool)
{
    fem_mesh mesh = *tear->graph->mesh;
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

static bool add_split(sim_tear *tear, sim_splits *splits)
{
    fem_mesh torn = *tear->graph->mesh;
    torn.faces = fem_copy(torn.faces, torn.face_count, sizeof *torn.faces);
    fem_indices parents = {0}, rewired = {0};
    split_nodes(tear, &torn, &parents, &rewired);
    if (parents.count > 0) {
        fem_pool *pool = &splits->pool;
        size_t piece_count = 0;
        fem_split split = {.body = tear->body->index,
                           .added_count = parents.count,
                           .parents = fem_pool_adopt(pool, parents.items),
                           .rewired_count = rewired.count / 2,
                           .rewired = fem_pool_adopt(pool, rewired.items),
                           .node_count = torn.node_count};
        split.node_pieces = fem_pool_adopt(pool, fem_mesh_pieces(&torn, &piece_count));
        if (tear->body->asset->tears.remesh)
            add_slides(&split, tear, pool);
        FEM_PUSH(splits->list, split);
    }
    fem_free(torn.faces);
    return parents.count > 0;
}

bool sim_shell_tear(sim_splits *splits, sim_body *body, sim_strain *strains, const bool *due)
{
    const fem_mesh *mesh = &body->topology.mesh;
    const fem_tears *tears = &body->asset->tears;
    sim_tear tear = {body, body->tear_graph, .open = FEM_NEW(uint8_t, 4 * mesh->face_count)};
    tear.cuts = FEM_NEW(uint8_t, mesh->node_count);
    tear.targets = FEM_NEW(fem_vec3, mesh->node_count);
    tear.has_target = FEM_NEW(bool, mesh->node_count);
    bool driven[2] = {false, false}; /* whether strain drives any pattern, and any roaming crack */
    for (size_t c = 0; strains && c < tears->crack_count; c++)
        driven[tears->roaming[c] != 0] |= tears->triggers[c] != FEM_TRIGGER_TIME;
    if (driven[0])
        sim_tear_grow_pattern(&tear, strains);
    if (driven[1])
        sim_tear_grow(&tear, strains);
    for (uint32_t side = 0; due && side < 4 * mesh->face_count; side++) {
        uint32_t crack = sim_side_crack(tear.graph, side);
        if (crack != FEM_NONE && due[crack])
            sim_tear_open(&tear, side);
    }
    bool parted = tear.open_count > 0 && add_split(&tear, splits);
    fem_free(tear.open);
    fem_free(tear.cuts);
    fem_free(tear.targets);
    fem_free(tear.has_target);
    return parted;
}
