#include "fracture/split.h"

typedef struct {
    const fem_fabric *fabric;
    const fem_actor *actor;
    uint8_t *open;
    uint32_t *parts; /* of the grains, once the faces are open */
    fem_mesh mesh;   /* a copy of the tets, rewired as the work goes on */
    fem_indices parents, rewired;
    uint32_t *places;
    fem_indices sets, nodes; /* for the corners of one node */
} splitter;

/* Two fans that only touched in the unbroken mesh go on doing so, unless that would hold together
 * what the cracks have parted. */
static bool stay_pinched(const splitter *work, uint32_t a, uint32_t b)
{
    const fem_fabric *fabric = work->fabric;
    uint32_t first = fabric->tet_grains[a / 4], second = fabric->tet_grains[b / 4];
    return work->parts[first] == work->parts[second] ||
           fabric->grain_parts[first] != fabric->grain_parts[second];
}

static uint32_t node_at(const fem_mesh *mesh, uint32_t corner)
{
    return mesh->tets[corner / 4][corner % 4];
}

/* The node for the set that corner i leads: that of an earlier set it may stay with, or its old one
 * if no earlier set has taken it, or else a copy. */
static uint32_t choose_node(splitter *work, const uint32_t *corners, uint32_t i)
{
    const uint32_t *sets = work->sets.items, *nodes = work->nodes.items, *fans = work->fabric->fans;
    uint32_t old = node_at(&work->actor->mesh, corners[i]);
    bool taken = false;
    for (uint32_t j = 0; j < i; j++) {
        if (sets[j] != j || node_at(&work->actor->mesh, corners[j]) != old)
            continue;
        taken = true;
        bool welcome = true;
        for (uint32_t k = 0; k < i && welcome; k++)
            welcome = sets[k] != k || nodes[k] != nodes[j] ||
                      (fans[corners[k]] != fans[corners[i]] &&
                       stay_pinched(work, corners[k], corners[i]));
        if (welcome)
            return nodes[j];
    }
    if (!taken)
        return old;
    FEM_PUSH(work->parents, old);
    return (uint32_t)work->mesh.node_count++;
}

static void split_node(splitter *work, uint32_t node)
{
    const fem_groups *groups = &work->fabric->corners;
    const uint32_t *corners = groups->members + groups->start[node];
    uint32_t count = groups->start[node + 1] - groups->start[node];
    FEM_RESERVE(work->sets, count);
    FEM_RESERVE(work->nodes, count);
    fem_fabric_join_corners(work->fabric, node, work->open, work->sets.items, work->places);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t leader = fem_sets_find(work->sets.items, i);
        uint32_t chosen = leader == i ? choose_node(work, corners, i) : work->nodes.items[leader];
        work->nodes.items[i] = chosen;
        if (chosen == node_at(&work->mesh, corners[i]))
            continue;
        work->mesh.tets[corners[i] / 4][corners[i] % 4] = chosen;
        FEM_PUSH(work->rewired, corners[i]);
        FEM_PUSH(work->rewired, chosen);
    }
}

static void split_nodes(splitter *work, const fem_indices *faces)
{
    const fem_actor *actor = work->actor;
    bool *affected = FEM_NEW(bool, actor->body->node_count);
    for (size_t i = 0; i < faces->count; i++) {
        uint32_t face = actor->cracks.faces[faces->items[i]][0];
        for (uint32_t other = 1; other < 4; other++)
            affected[actor->node_origins[node_at(&actor->mesh, face ^ other)]] = true;
    }
    for (size_t i = 0; i < work->fabric->pinches.count; i++)
        affected[work->fabric->pinches.items[i]] = true;
    for (uint32_t node = 0; node < actor->body->node_count; node++)
        if (affected[node])
            split_node(work, node);
    free(affected);
}

/* As fem_mesh_pieces numbers them, but sooner: a piece is a part, or parts that pinches join. */
static uint32_t *find_pieces(const splitter *work)
{
    const fem_fabric *fabric = work->fabric;
    const fem_mesh *mesh = &work->mesh;
    uint32_t *pieces = FEM_NEW(uint32_t, mesh->node_count),
             *sets = fem_sets_new(fabric->grain_count);
    for (size_t t = 0; t < mesh->tet_count; t++)
        for (int i = 0; i < 4; i++)
            pieces[mesh->tets[t][i]] = work->parts[fabric->tet_grains[t]];
    for (size_t p = 0; p < fabric->pinches.count; p++) {
        const uint32_t *range = fabric->corners.start + fabric->pinches.items[p];
        for (uint32_t i = range[0]; i < range[1]; i++) {
            uint32_t corner = fabric->corners.members[i];
            fem_sets_join(sets, pieces[node_at(mesh, corner)],
                          work->parts[fabric->tet_grains[corner / 4]]);
        }
    }
    uint32_t *numbers = FEM_NEW(uint32_t, fabric->grain_count), count = 0; /* 1 + each set's */
    for (size_t n = 0; n < mesh->node_count; n++) {
        uint32_t *number = &numbers[fem_sets_find(sets, pieces[n])];
        *number = *number ? *number : ++count;
        pieces[n] = *number - 1;
    }
    free(numbers);
    free(sets);
    return pieces;
}

void fem_split_encode(fem_chunk *chunk, const fem_fabric *fabric, const fem_actor *actor,
                      uint32_t body, const fem_indices *faces)
{
    splitter work = {fabric, actor, fem_copy(actor->faces_open, actor->cracks.face_count, 1),
                     .mesh = actor->mesh, .places = FEM_NEW(uint32_t, actor->mesh.tet_count)};
    work.mesh.tets = fem_copy(actor->mesh.tets, actor->mesh.tet_count, sizeof *actor->mesh.tets);
    for (size_t i = 0; i < faces->count; i++)
        work.open[faces->items[i]] = 1;
    work.parts = fem_fabric_parts(fabric, work.open);
    split_nodes(&work, faces);
    fem_split split = {.body = body,
                       .added_count = work.parents.count,
                       .parents = work.parents.items,
                       .rewired_count = work.rewired.count / 2,
                       .rewired = (uint32_t(*)[2])work.rewired.items,
                       .opened_count = faces->count,
                       .opened = faces->items,
                       .node_count = work.mesh.node_count,
                       .node_pieces = find_pieces(&work)};
    fem_record_encode(chunk, &fem_split_layout, &split);
    free(split.node_pieces);
    free(work.open);
    free(work.places);
    free(work.parts);
    free(work.mesh.tets);
    free(work.parents.items);
    free(work.rewired.items);
    free(work.sets.items);
    free(work.nodes.items);
}
