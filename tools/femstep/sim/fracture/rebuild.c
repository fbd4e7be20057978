/* Replacing the pieces that a split has changed, with their state carried over. */
#include "fracture/split.h"
#include "fracture/state_transfer.h"
#include "model/snapshot.h"

typedef enum { UNTOUCHED, EXPOSED, REWIRED } fate;

typedef struct {
    sim_state_transfer estate;
    const fem_split *split;

    /* As they were before the split. */
    sim_pieces old;
    size_t node_count;
    uint32_t *node_pieces;
    fate *fates;

    uint32_t *sources; /* the old piece that each new one comes from */
    uint32_t *order;   /* of the work: the largest piece first */
} rebuilding;

static uint32_t ancestor(const rebuilding *work, uint32_t node)
{
    while (node >= work->node_count)
        node = work->split->parents[node - work->node_count];
    return node;
}

static void renew_piece(void *context, size_t task)
{
    const rebuilding *work = context;
    uint32_t number = work->order[task], source = work->sources[number];
    sim_piece **piece = &work->estate.body->pieces.items[number];
    *piece = work->old.items[source];
    if (work->fates[source] == EXPOSED)
        sim_piece_update_collider(*piece, &work->estate.partition, number);
    if (work->fates[source] == REWIRED)
        *piece = sim_fragment_new(&work->estate, number, *piece);
}

static void find_fates(rebuilding *work)
{
    const sim_body *body = work->estate.body;
    work->fates = FEM_NEW(fate, work->old.count);
    for (size_t i = 0; i < work->split->opened_count; i++) {
        uint32_t tet = body->asset->cracks.faces[work->split->opened[i]][0] / 4;
        work->fates[work->node_pieces[ancestor(work, body->topology.mesh.tets[tet][0])]] = EXPOSED;
    }
    for (size_t i = 0; i < work->split->rewired_count; i++)
        work->fates[work->node_pieces[ancestor(work, work->split->rewired[i][1])]] = REWIRED;
    for (size_t i = 0; i < work->split->slid_count; i++)
        work->fates[work->node_pieces[work->split->slid[i]]] = REWIRED;
}

static void take_stock(rebuilding *work)
{
    sim_state_transfer *estate = &work->estate;
    sim_body *body = estate->body;
    const fem_mesh *mesh = &body->topology.mesh;
    estate->partition = sim_partition_new(body->model, &body->topology);
    body->node_numbers =
        fem_resize(fem_copy(body->node_numbers, work->node_count, sizeof(uint32_t)),
                   mesh->node_count, sizeof(uint32_t));
    for (size_t n = work->node_count; n < mesh->node_count; n++)
        body->node_numbers[n] = body->node_numbers[ancestor(work, (uint32_t)n)];
    estate->node_numbers = fem_copy(body->node_numbers, mesh->node_count, sizeof(uint32_t));
    estate->tet_numbers = FEM_NEW(uint32_t, fem_mesh_element_count(mesh));
    for (size_t p = 0; p < work->old.count; p++) {
        const sim_flex *flex =
            work->fates[p] == REWIRED ? sim_piece_flex(work->old.items[p]) : NULL;
        for (uint32_t e = 0; flex && e < sim_flex_element_count(flex); e++)
            estate->tet_numbers[flex->model->elements[e]] = e;
    }
}

static void plan(rebuilding *work)
{
    size_t count = work->estate.body->topology.piece_count;
    const fem_groups *nodes = &work->estate.partition.nodes;
    uint64_t *keys = FEM_NEW(uint64_t, count);
    work->sources = FEM_NEW(uint32_t, count);
    for (size_t p = 0; p < count; p++) {
        work->sources[p] = work->node_pieces[ancestor(work, nodes->members[nodes->start[p]])];
        keys[p] = UINT32_MAX - (nodes->start[p + 1] - nodes->start[p]);
    }
    work->order = fem_order_by_key(keys, count);
    fem_free(keys);
}

/* What a piece has been given in this frame so far is reported through its first heir. */
static void retire(rebuilding *work)
{
    const sim_pieces *pieces = &work->estate.body->pieces;
    for (size_t p = 0; p < pieces->count; p++) {
        sim_piece *parent = work->old.items[work->sources[p]], *heir = pieces->items[p];
        if (work->fates[work->sources[p]] != REWIRED || parent->is_replaced)
            continue;
        heir->state.sensors = parent->state.sensors;
        for (size_t r = 0; r < parent->reactions.count; r++)
            FEM_PUSH(heir->reactions, parent->reactions.items[r]);
        parent->is_replaced = true;
    }
}

/* A split from a file may be wrong, and so may any that is made on top of it. Each new piece must
 * be whole elements of one old piece, and only one that is rewired can be divided or gain nodes. */
static bool pieces_fit(const rebuilding *work)
{
    const sim_body *body = work->estate.body;
    const uint32_t *pieces = body->topology.node_pieces;
    uint32_t *sources = FEM_NEW(uint32_t, body->topology.piece_count); /* plus 1 */
    uint32_t *heirs = FEM_NEW(uint32_t, work->old.count);
    bool fit = true;
    for (size_t e = 0; e < fem_mesh_element_count(&body->topology.mesh); e++) {
        const uint32_t *nodes = fem_mesh_element(&body->topology.mesh, e);
        for (int c = 1; c < 4; c++)
            fit &= nodes[c] == FEM_NONE || pieces[nodes[c]] == pieces[nodes[0]];
        sources[pieces[nodes[0]]] = work->node_pieces[ancestor(work, nodes[0])] + 1;
    }
    for (uint32_t n = 0; n < body->topology.mesh.node_count; n++) {
        uint32_t source = work->node_pieces[ancestor(work, n)];
        fit &= sources[pieces[n]] == source + 1 &&
               (n < work->node_count || work->fates[source] == REWIRED);
    }
    for (size_t p = 0; p < body->topology.piece_count && fit; p++)
        fit = sources[p] > 0 &&
              (heirs[sources[p] - 1]++ == 0 || work->fates[sources[p] - 1] == REWIRED);
    fem_free(heirs);
    fem_free(sources);
    return fit;
}

static void rebuild(const sim_bodies *bodies, rebuilding *work)
{
    sim_body *body = work->estate.body;
    for (size_t p = 0; p < work->old.count; p++)
        if (work->fates[p] != UNTOUCHED)
            sim_bodies_wake(bodies, work->old.items[p]);
    take_stock(work);
    plan(work);
    body->pieces = (sim_pieces){0};
    FEM_RESERVE(body->pieces, body->topology.piece_count);
    body->pieces.count = body->topology.piece_count;
    fem_parallel_for(body->threads, body->pieces.count, renew_piece, work);
    retire(work);
    sim_partition_free(&work->estate.partition);

    fem_free(work->estate.node_numbers);
    fem_free(work->estate.tet_numbers);
    fem_free(work->sources);
    fem_free(work->order);
}

bool sim_split_apply(const sim_bodies *bodies, const fem_split *split, double step)
{
    sim_body *body = bodies->items[split->body];
    sim_body_backup old = {body->topology, body->pieces, body->node_numbers};
    rebuilding work = {{.body = body, .step = step},
                       split,
                       old.pieces,
                       old.topology.mesh.node_count,
                       .node_pieces = old.topology.node_pieces};
    body->topology = fem_topology_split(&old.topology, body->asset, split);
    find_fates(&work);
    bool fits = !body->has_foreign_split || pieces_fit(&work);
    if (fits) {
        rebuild(bodies, &work);
        sim_body_retire(body, old);
    } else {
        fem_pool_free(&body->topology.pool);
        body->topology = old.topology;
    }
    fem_free(work.fates);
    return fits;
}
