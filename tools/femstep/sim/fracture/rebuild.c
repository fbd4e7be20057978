/* Replacing the pieces that a split has changed, with their state carried over. */
#include "body/quadratic.h"
#include "fracture/split.h"
#include "fracture/state_transfer.h"
#include "model/snapshot.h"

typedef enum { UNTOUCHED, EXPOSED, REWIRED } change;

typedef struct {
    sim_state_transfer transfer;
    const fem_split *split;

    /* As they were before the split. */
    sim_pieces old;
    size_t node_count;
    uint32_t *node_pieces;
    change *changes;

    uint32_t *sources; /* the old piece that each new one comes from */
    uint32_t *order;   /* of the work: the largest piece first */
} rebuild_job;

static uint32_t ancestor(const rebuild_job *work, uint32_t node)
{
    while (node >= work->node_count)
        node = work->split->parents[node - work->node_count];
    return node;
}

static uint32_t old_piece(const rebuild_job *work, uint32_t node)
{
    return work->node_pieces[ancestor(work, node)];
}

static void rebuild_piece(void *context, size_t task)
{
    rebuild_job *work = context;
    uint32_t number = work->order[task], source = work->sources[number];
    sim_piece **piece = &work->transfer.body->pieces.items[number];
    *piece = work->old.items[source];
    if (work->changes[source] == EXPOSED)
        sim_piece_update_collider(*piece, &work->transfer.partition, number);
    if (work->changes[source] == REWIRED)
        *piece = sim_fragment_new(&work->transfer, number, *piece);
}

static void find_changes(rebuild_job *work)
{
    const sim_body *body = work->transfer.body;
    work->changes = FEM_NEW(change, work->old.count);
    for (size_t i = 0; i < work->split->opened_count; i++) {
        uint32_t tet = body->asset->cracks.faces[work->split->opened[i]][0] / 4;
        work->changes[old_piece(work, body->topology.mesh.tets[tet][0])] = EXPOSED;
    }
    for (size_t i = 0; i < work->split->rewired_count; i++)
        work->changes[old_piece(work, work->split->rewired[i][1])] = REWIRED;
    for (size_t i = 0; i < work->split->rewired_edge_count; i++)
        work->changes[old_piece(work, work->split->rewired_edges[i][1])] = REWIRED;
    for (size_t i = 0; i < work->split->slid_count; i++)
        work->changes[work->node_pieces[work->split->slid[i]]] = REWIRED;
}

static void number_old_rows(rebuild_job *work)
{
    sim_state_transfer *transfer = &work->transfer;
    sim_body *body = transfer->body;
    const fem_mesh *mesh = &body->topology.mesh;
    transfer->partition = sim_partition_new(body->model, &body->topology);
    uint32_t *copy = fem_copy(body->node_numbers, work->node_count, sizeof *copy);
    body->node_numbers = fem_resize(copy, mesh->node_count, sizeof *copy);
    for (size_t n = work->node_count; n < mesh->node_count; n++)
        body->node_numbers[n] = body->node_numbers[ancestor(work, (uint32_t)n)];
    transfer->node_numbers = fem_copy(body->node_numbers, mesh->node_count, sizeof(uint32_t));
    transfer->element_numbers = FEM_NEW(uint32_t, fem_mesh_element_count(mesh));
    for (size_t p = 0; p < work->old.count; p++) {
        const sim_flex *flex =
            work->changes[p] == REWIRED ? sim_piece_flex(work->old.items[p]) : NULL;
        for (uint32_t e = 0; flex && e < sim_flex_element_count(flex); e++)
            transfer->element_numbers[flex->model->elements[e]] = e;
    }
}

static void order_pieces(rebuild_job *work)
{
    size_t count = work->transfer.body->topology.piece_count;
    const fem_groups *nodes = &work->transfer.partition.nodes;
    uint64_t *keys = FEM_NEW(uint64_t, count);
    work->sources = FEM_NEW(uint32_t, count);
    for (size_t p = 0; p < count; p++) {
        work->sources[p] = old_piece(work, nodes->members[nodes->start[p]]);
        keys[p] = UINT32_MAX - (nodes->start[p + 1] - nodes->start[p]);
    }
    work->order = fem_order_by_key(keys, count);
    fem_free(keys);
}

/* A replaced piece's sensors and reactions for this step go to its first child. */
static void transfer_sensors(rebuild_job *work)
{
    const sim_pieces *pieces = &work->transfer.body->pieces;
    for (size_t p = 0; p < pieces->count; p++) {
        sim_piece *parent = work->old.items[work->sources[p]], *child = pieces->items[p];
        if (work->changes[work->sources[p]] != REWIRED || parent->is_replaced)
            continue;
        child->state.sensors = parent->state.sensors;
        for (size_t r = 0; r < parent->reactions.count; r++)
            FEM_PUSH(child->reactions, parent->reactions.items[r]);
        parent->is_replaced = true;
    }
}

/* A split from a file may be wrong, and so may any that is made on top of it. Each new piece must
 * be whole elements of one old piece, and only one that is rewired can be divided or gain nodes. */
static bool pieces_fit(const rebuild_job *work)
{
    const sim_body *body = work->transfer.body;
    const uint32_t *pieces = body->topology.node_pieces;
    uint32_t *sources = FEM_NEW(uint32_t, body->topology.piece_count); /* plus 1 */
    uint32_t *child_counts = FEM_NEW(uint32_t, work->old.count);
    bool fit = true, *used = FEM_NEW(bool, body->topology.mesh.node_count);
    for (size_t e = 0; e < fem_mesh_element_count(&body->topology.mesh); e++) {
        uint32_t nodes[FEM_TET_NODES];
        for (int n = 0, count = fem_element_nodes(nodes, &body->topology.mesh, e); n < count; n++) {
            fit &= pieces[nodes[n]] == pieces[nodes[0]];
            used[nodes[n]] = true;
        }
        sources[pieces[nodes[0]]] = old_piece(work, nodes[0]) + 1;
    }
    for (uint32_t n = 0; n < body->topology.mesh.node_count; n++) {
        uint32_t source = old_piece(work, n);
        fit &= (used[n] || !body->topology.mesh.edges) && sources[pieces[n]] == source + 1 &&
               (n < work->node_count || work->changes[source] == REWIRED);
    }
    for (size_t p = 0; p < body->topology.piece_count && fit; p++)
        fit = sources[p] > 0 &&
              (child_counts[sources[p] - 1]++ == 0 || work->changes[sources[p] - 1] == REWIRED);
    fem_free(used);
    fem_free(child_counts);
    fem_free(sources);
    return fit;
}

static void rebuild(sim_bodies *bodies, rebuild_job *work)
{
    sim_body *body = work->transfer.body;
    for (size_t p = 0; p < work->old.count; p++)
        if (work->changes[p] != UNTOUCHED)
            sim_bodies_wake(bodies, work->old.items[p]);
    number_old_rows(work);
    order_pieces(work);
    body->pieces = (sim_pieces){0};
    FEM_RESERVE(body->pieces, body->topology.piece_count);
    body->pieces.count = body->topology.piece_count;
    fem_parallel_for(body->threads, body->pieces.count, rebuild_piece, work);
    transfer_sensors(work);
    sim_partition_free(&work->transfer.partition);

    fem_free(work->transfer.node_numbers);
    fem_free(work->transfer.element_numbers);
    fem_free(work->sources);
    fem_free(work->order);
}

bool sim_split_apply(sim_bodies *bodies, const fem_split *split, double step)
{
    sim_body *body = bodies->items[split->body];
    sim_body_backup old = {body->topology, body->pieces, body->node_numbers};
    rebuild_job work = {{.body = body, .step = step}, split, .old = old.pieces};
    work.node_count = old.topology.mesh.node_count;
    work.node_pieces = old.topology.node_pieces;
    body->topology = fem_topology_split(&old.topology, body->asset, split);
    find_changes(&work);
    bool fits = !body->has_foreign_split || pieces_fit(&work);
    if (fits) {
        rebuild(bodies, &work);
        sim_body_retire(body, old);
    } else {
        fem_pool_free(&body->topology.pool);
        body->topology = old.topology;
    }
    fem_free(work.changes);
    return fits;
}
