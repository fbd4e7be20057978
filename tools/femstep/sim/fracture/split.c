#include "fracture/split.h"

#include "fracture/graph.h"

typedef struct {
    const sim_fracture_graph *graph;
    const sim_body *body;
    uint8_t *open;
    uint32_t *parts; /* of the grains, once the faces are open */
    fem_indices parents, rewired;
    fem_indices
        homes; /* pairs, for the nodes that were looked at: a node, and a part that has it */
    fem_indices sets, olds, nodes; /* for the corners of one node */
    fem_indices leaders;           /* the first corner of each of its sets so far */
} splitter;

/* Two fans that only touched in the unbroken mesh go on doing so, unless that would hold together
 * what the cracks have parted. */
static bool stay_pinched(const splitter *work, uint32_t a, uint32_t b)
{
    const sim_fracture_graph *graph = work->graph;
    uint32_t first = graph->tet_grains[a / 4], second = graph->tet_grains[b / 4];
    return work->parts[first] == work->parts[second] ||
           graph->grain_parts[first] != graph->grain_parts[second];
}

static uint32_t node_at(const fem_mesh *mesh, uint32_t corner)
{
    return mesh->tets[corner / 4][corner % 4];
}

/* The node for the set that corner i leads: that of an earlier set it may stay with, or its old one
 * if no earlier set has taken it, or else a copy. */
static uint32_t choose_node(splitter *work, const uint32_t *corners, uint32_t i)
{
    const uint32_t *nodes = work->nodes.items, *fans = work->graph->fans;
    const fem_indices *leaders = &work->leaders;
    uint32_t old = work->olds.items[i];
    bool taken = false;
    for (size_t a = 0; a < leaders->count; a++) {
        uint32_t j = leaders->items[a];
        if (work->olds.items[j] != old)
            continue;
        taken = true;
        bool welcome = true;
        for (size_t b = 0; b < leaders->count && welcome; b++) {
            uint32_t k = leaders->items[b];
            welcome = nodes[k] != nodes[j] || (fans[corners[k]] != fans[corners[i]] &&
                                               stay_pinched(work, corners[k], corners[i]));
        }
        if (welcome)
            return nodes[j];
    }
    if (!taken)
        return old;
    FEM_PUSH(work->parents, old);
    return (uint32_t)(work->body->topology.mesh.node_count + work->parents.count - 1);
}

static void split_node(splitter *work, uint32_t node)
{
    const fem_groups *groups = &work->graph->corners;
    const uint32_t *corners = groups->members + groups->start[node];
    uint32_t count = groups->start[node + 1] - groups->start[node];
    FEM_RESERVE(work->sets, count);
    FEM_RESERVE(work->nodes, count);
    FEM_RESERVE(work->olds, count);
    FEM_RESERVE(work->rewired, work->rewired.count + 2 * (size_t)count);
    uint32_t *sets = work->sets.items, *nodes = work->nodes.items, *olds = work->olds.items;
    sim_fracture_graph_join_corners(work->graph, node, work->open, sets);
    work->leaders.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (sets[i] != i) {
            nodes[i] = nodes[sets[i]];
            olds[i] = olds[sets[i]];
        } else {
            olds[i] = node_at(&work->body->topology.mesh, corners[i]);
            nodes[i] = choose_node(work, corners, i);
            FEM_PUSH(work->leaders, i);
            FEM_PUSH(work->homes, nodes[i]);
            FEM_PUSH(work->homes, work->parts[work->graph->tet_grains[corners[i] / 4]]);
        }
        uint32_t *pair = work->rewired.items + work->rewired.count;
        pair[0] = corners[i];
        pair[1] = nodes[i];
        work->rewired.count += nodes[i] == olds[i] ? 0 : 2;
    }
}

static void split_nodes(splitter *work, const fem_indices *faces)
{
    const sim_body *body = work->body;
    bool *affected = FEM_NEW(bool, body->asset->mesh.node_count);
    for (size_t i = 0; i < faces->count; i++) {
        uint32_t face = body->asset->cracks.faces[faces->items[i]][0];
        for (uint32_t other = 1; other < 4; other++)
            affected[body->topology.node_origins[node_at(&body->topology.mesh, face ^ other)]] =
                true;
    }
    for (size_t i = 0; i < work->graph->pinches.count; i++)
        affected[work->graph->pinches.items[i]] = true;
    for (uint32_t node = 0; node < body->asset->mesh.node_count; node++)
        if (affected[node])
            split_node(work, node);
    fem_free(affected);
}

/* As fem_mesh_pieces numbers them, but sooner: a piece is a part, or parts that pinches join. */
static uint32_t *find_pieces(const splitter *work, size_t node_count)
{
    const sim_fracture_graph *graph = work->graph;
    const fem_mesh *mesh = &work->body->topology.mesh;
    const uint32_t *homes = work->homes.items;
    uint32_t *pieces = FEM_NEW(uint32_t, node_count), *sets = fem_sets_new(graph->grain_count);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        const uint32_t *tet = mesh->tets[t];
        pieces[tet[0]] = pieces[tet[1]] = pieces[tet[2]] = pieces[tet[3]] =
            work->parts[graph->tet_grains[t]];
    }
    for (size_t i = 0; i < work->homes.count; i += 2)
        pieces[homes[i]] = homes[i + 1];
    for (size_t i = 0; i < work->homes.count; i += 2)
        fem_sets_join(sets, pieces[homes[i]], homes[i + 1]);
    uint32_t *numbers = FEM_NEW(uint32_t, graph->grain_count), count = 0; /* 1 + each set's */
    for (size_t n = 0; n < node_count; n++) {
        uint32_t *number = &numbers[fem_sets_find(sets, pieces[n])];
        *number = *number ? *number : ++count;
        pieces[n] = *number - 1;
    }
    fem_free(numbers);
    fem_free(sets);
    return pieces;
}

void sim_split_open_faces(sim_splits *splits, const sim_body *body, fem_indices faces)
{
    if (faces.count == 0) {
        fem_free(faces.items);
        return;
    }
    const sim_fracture_graph *graph = body->model->graph;
    fem_pool *pool = &splits->pool;
    splitter work = {graph, body,
                     fem_copy(body->topology.faces_open, body->asset->cracks.face_count, 1),
                     .parts = NULL};
    for (size_t i = 0; i < faces.count; i++)
        work.open[faces.items[i]] = 1;
    work.parts = sim_fracture_graph_parts(graph, work.open);
    split_nodes(&work, &faces);
    size_t node_count = body->topology.mesh.node_count + work.parents.count;
    fem_split split = {.body = body->index,
                       .added_count = work.parents.count,
                       .parents = fem_pool_adopt(pool, work.parents.items),
                       .rewired_count = work.rewired.count / 2,
                       .rewired = fem_pool_adopt(pool, work.rewired.items),
                       .opened_count = faces.count,
                       .opened = fem_pool_adopt(pool, faces.items),
                       .node_count = node_count,
                       .node_pieces = fem_pool_adopt(pool, find_pieces(&work, node_count))};
    FEM_PUSH(splits->list, split);
    fem_free(work.open);
    fem_free(work.homes.items);
    fem_free(work.parts);
    fem_free(work.leaders.items);

    fem_free(work.sets.items);
    fem_free(work.olds.items);
    fem_free(work.nodes.items);
}
