#include "fracture/split.h"

#include "body/quadratic.h"
#include "fracture/graph.h"

typedef struct {
    const sim_fracture_graph *graph;
    const sim_body *body;
    uint8_t *open;
    uint32_t *components; /* of the cells, once the faces are open */
    fem_indices parents, rewired;
    fem_indices node_components; /* pairs, for each node visited: it, and a component that has it */
    fem_indices sets, old_nodes, nodes; /* for the corners of one node */
    fem_indices leaders;                /* the first corner of each of its sets so far */
} splitter;

/* Two fans that shared only a node in the unbroken mesh keep sharing it, unless that would join
 * components which the cracks have separated. */
static bool stay_pinched(const splitter *work, uint32_t a, uint32_t b)
{
    const sim_fracture_graph *graph = work->graph;
    uint32_t first = graph->tet_cells[a / 4], second = graph->tet_cells[b / 4];
    return work->components[first] == work->components[second] ||
           graph->cell_components[first] != graph->cell_components[second];
}

/* The node for the set that corner i leads: that of an earlier set it may stay with, or its old one
 * if no earlier set has taken it, or else a copy. */
static uint32_t choose_node(splitter *work, const uint32_t *corners, uint32_t i)
{
    const uint32_t *nodes = work->nodes.items, *fans = work->graph->fans;
    const fem_indices *leaders = &work->leaders;
    uint32_t old = work->old_nodes.items[i];
    bool taken = false;
    for (size_t a = 0; a < leaders->count; a++) {
        uint32_t j = leaders->items[a];
        if (work->old_nodes.items[j] != old)
            continue;
        taken = true;
        bool may_share = true;
        for (size_t b = 0; b < leaders->count && may_share; b++) {
            uint32_t k = leaders->items[b];
            may_share = nodes[k] != nodes[j] || (fans[corners[k]] != fans[corners[i]] &&
                                                 stay_pinched(work, corners[k], corners[i]));
        }
        if (may_share)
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
    FEM_RESERVE(work->old_nodes, count);
    FEM_RESERVE(work->rewired, work->rewired.count + 2 * (size_t)count);
    uint32_t *sets = work->sets.items, *nodes = work->nodes.items,
             *old_nodes = work->old_nodes.items;
    sim_fracture_graph_join_corners(work->graph, node, work->open, sets);
    work->leaders.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (sets[i] != i) {
            nodes[i] = nodes[sets[i]];
            old_nodes[i] = old_nodes[sets[i]];
        } else {
            old_nodes[i] = work->body->topology.mesh.tets[corners[i] / 4][corners[i] % 4];
            nodes[i] = choose_node(work, corners, i);
            FEM_PUSH(work->leaders, i);
            FEM_PUSH(work->node_components, nodes[i]);
            FEM_PUSH(work->node_components,
                     work->components[work->graph->tet_cells[corners[i] / 4]]);
        }
        uint32_t *pair = work->rewired.items + work->rewired.count;
        pair[0] = corners[i];
        pair[1] = nodes[i];
        work->rewired.count += nodes[i] == old_nodes[i] ? 0 : 2;
    }
}

static void split_nodes(splitter *work, const fem_indices *marks)
{
    const sim_body *body = work->body;
    bool *affected = FEM_NEW(bool, body->asset->mesh.node_count);
    for (size_t i = 0; i < marks->count; i++) {
        uint32_t face = body->asset->cracks.faces[marks->items[i]][0];
        const uint32_t *tet = body->topology.mesh.tets[face / 4];
        for (uint32_t other = 1; other < 4; other++)
            affected[body->topology.node_origins[tet[(face ^ other) % 4]]] = true;
    }
    for (size_t i = 0; i < work->graph->pinches.count; i++)
        affected[work->graph->pinches.items[i]] = true;
    for (uint32_t node = 0; node < body->asset->mesh.node_count; node++)
        if (affected[node])
            split_node(work, node);
    fem_free(affected);
}

/* The same numbers as fem_mesh_pieces, but faster: a piece is the components that pinches join. */
static uint32_t *find_pieces(const splitter *work, size_t node_count)
{
    const sim_fracture_graph *graph = work->graph;
    const fem_mesh *mesh = &work->body->topology.mesh;
    const uint32_t *node_components = work->node_components.items;
    uint32_t *pieces = FEM_NEW(uint32_t, node_count), *sets = fem_sets_new(graph->cell_count);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        uint32_t nodes[FEM_TET_NODES];
        for (int n = 0, count = fem_element_nodes(nodes, mesh, t); n < count; n++)
            pieces[nodes[n]] = work->components[graph->tet_cells[t]];
    }
    for (size_t i = 0; i < work->node_components.count; i += 2)
        pieces[node_components[i]] = node_components[i + 1];
    for (size_t i = 0; i < work->node_components.count; i += 2)
        fem_sets_join(sets, pieces[node_components[i]], node_components[i + 1]);
    uint32_t *numbers = FEM_NEW(uint32_t, graph->cell_count), count = 0; /* 1 + each set's */
    for (size_t n = 0; n < node_count; n++) {
        uint32_t *number = &numbers[fem_sets_find(sets, pieces[n])];
        *number = *number ? *number : ++count;
        pieces[n] = *number - 1;
    }
    fem_free(numbers);
    fem_free(sets);
    return pieces;
}

void sim_split_open_faces(sim_splits *splits, const sim_body *body, fem_indices marks)
{
    if (marks.count == 0) {
        fem_free(marks.items);
        return;
    }
    const sim_fracture_graph *graph = body->model->graph;
    fem_pool *pool = &splits->pool;
    splitter work = {.graph = graph, .body = body};
    work.open = fem_copy(body->topology.faces_open, body->asset->cracks.face_count, 1);
    for (size_t i = 0; i < marks.count; i++)
        work.open[marks.items[i]] = 1;
    work.components = sim_fracture_graph_components(graph, work.open);
    split_nodes(&work, &marks);
    size_t node_count = body->topology.mesh.node_count + work.parents.count;
    fem_split split = {.body = body->index,
                       .added_count = work.parents.count,
                       .parents = fem_pool_adopt(pool, work.parents.items),
                       .rewired_count = work.rewired.count / 2,
                       .rewired = fem_pool_adopt(pool, work.rewired.items),
                       .opened_count = marks.count,
                       .opened = fem_pool_adopt(pool, marks.items),
                       .node_count = node_count,
                       .node_pieces = fem_pool_adopt(pool, find_pieces(&work, node_count))};
    if (body->topology.mesh.edges)
        fem_split_add_edges(&split, &body->topology.mesh, pool);
    FEM_PUSH(splits->list, split);
    fem_free(work.open);
    fem_free(work.node_components.items);
    fem_free(work.components);
    fem_free(work.leaders.items);

    fem_free(work.sets.items);
    fem_free(work.old_nodes.items);
    fem_free(work.nodes.items);
}
