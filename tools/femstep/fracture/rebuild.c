/* Replacing the pieces that a split has changed, with their state carried over. */
#include "fracture/fracture.h"
#include "fracture/heirs.h"

typedef enum { UNTOUCHED, EXPOSED, REWIRED } fate;

typedef struct {
    fem_estate estate;
    const fem_split *split;

    /* As they were before the split. */
    fem_pieces old;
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
    fem_piece **piece = &work->estate.member->pieces.items[number];
    *piece = work->old.items[source];
    if (work->fates[source] == EXPOSED)
        fem_piece_expose(*piece, &work->estate.sorting, number);
    if (work->fates[source] == REWIRED)
        *piece = fem_heir_new(&work->estate, number, *piece);
}

static void find_fates(rebuilding *work)
{
    const fem_body_state *actor = work->estate.member->actor;
    work->fates = FEM_NEW(fate, work->old.count);
    for (size_t i = 0; i < work->split->opened_count; i++) {
        uint32_t tet = actor->cracks.faces[work->split->opened[i]][0] / 4;
        work->fates[work->node_pieces[ancestor(work, actor->mesh.tets[tet][0])]] = EXPOSED;
    }
    for (size_t i = 0; i < work->split->rewired_count; i++)
        work->fates[work->node_pieces[ancestor(work, work->split->rewired[i][1])]] = REWIRED;
    for (size_t i = 0; i < work->split->slid_count; i++)
        work->fates[work->node_pieces[work->split->slid[i]]] = REWIRED;
}

static void take_stock(rebuilding *work)
{
    fem_estate *estate = &work->estate;
    fem_member *member = estate->member;
    const fem_mesh *mesh = &member->actor->mesh;
    estate->sorting = fem_sorting_new(member);
    member->node_numbers = fem_resize(member->node_numbers, mesh->node_count, sizeof(uint32_t));
    for (size_t n = work->node_count; n < mesh->node_count; n++)
        member->node_numbers[n] = member->node_numbers[ancestor(work, (uint32_t)n)];
    estate->node_numbers = fem_copy(member->node_numbers, mesh->node_count, sizeof(uint32_t));
    estate->tet_numbers = FEM_NEW(uint32_t, fem_mesh_element_count(mesh));
    for (size_t p = 0; p < work->old.count; p++) {
        const fem_solid *solid =
            work->fates[p] == REWIRED ? fem_piece_shape(work->old.items[p]) : NULL;
        for (uint32_t t = 0; solid && t < solid->elements.tet_count; t++)
            estate->tet_numbers[solid->elements.tets[t]] = t;
        for (uint32_t f = 0; solid && f < solid->face_count; f++)
            estate->tet_numbers[solid->faces[f]] = f;
    }
}

static void plan(rebuilding *work)
{
    size_t count = work->estate.member->actor->piece_count;
    const fem_groups *nodes = &work->estate.sorting.nodes;
    uint64_t *keys = FEM_NEW(uint64_t, count);
    work->sources = FEM_NEW(uint32_t, count);
    for (size_t p = 0; p < count; p++) {
        work->sources[p] = work->node_pieces[ancestor(work, nodes->members[nodes->start[p]])];
        keys[p] = UINT32_MAX - (nodes->start[p + 1] - nodes->start[p]);
    }
    work->order = fem_order_by_key(keys, count);
    free(keys);
}

/* What a piece has been given in this frame so far is reported through its first heir. */
static void retire(rebuilding *work)
{
    const fem_pieces *pieces = &work->estate.member->pieces;
    for (size_t p = 0; p < pieces->count; p++) {
        fem_piece **parent = &work->old.items[work->sources[p]], *heir = pieces->items[p];
        if (work->fates[work->sources[p]] != REWIRED || !*parent)
            continue;
        heir->motion.tallies = (*parent)->motion.tallies;
        for (size_t r = 0; r < (*parent)->reactions.count; r++)
            FEM_PUSH(heir->reactions, (*parent)->reactions.items[r]);
        fem_piece_free(*parent);
        *parent = NULL;
    }
}

/* A split from a file may be wrong, and so may any that is made on top of it. Each new piece must
 * be whole elements of one old piece, and only one that is rewired can be divided or gain nodes. */
static bool pieces_fit(const rebuilding *work)
{
    const fem_body_state *actor = work->estate.member->actor;
    const uint32_t *pieces = actor->node_pieces;
    uint32_t *sources = FEM_NEW(uint32_t, actor->piece_count); /* plus 1 */
    uint32_t *heirs = FEM_NEW(uint32_t, work->old.count);
    bool fit = true;
    for (size_t e = 0; e < fem_mesh_element_count(&actor->mesh); e++) {
        const uint32_t *nodes = fem_mesh_element(&actor->mesh, e);
        for (int c = 1; c < 4; c++)
            fit &= nodes[c] == FEM_NONE || pieces[nodes[c]] == pieces[nodes[0]];
        sources[pieces[nodes[0]]] = work->node_pieces[ancestor(work, nodes[0])] + 1;
    }
    for (uint32_t n = 0; n < actor->mesh.node_count; n++) {
        uint32_t source = work->node_pieces[ancestor(work, n)];
        fit &= sources[pieces[n]] == source + 1 &&
               (n < work->node_count || work->fates[source] == REWIRED);
    }
    for (size_t p = 0; p < actor->piece_count && fit; p++)
        fit = sources[p] > 0 &&
              (heirs[sources[p] - 1]++ == 0 || work->fates[sources[p] - 1] == REWIRED);
    free(heirs);
    free(sources);
    return fit;
}

static void rebuild(fem_world *world, rebuilding *work)
{
    fem_member *member = work->estate.member;
    for (size_t p = 0; p < work->old.count; p++)
        if (work->fates[p] != UNTOUCHED)
            fem_world_wake(world, work->old.items[p]);
    take_stock(work);
    plan(work);
    member->pieces = (fem_pieces){0};
    FEM_RESERVE(member->pieces, member->actor->piece_count);
    member->pieces.count = member->actor->piece_count;
    fem_parallel_for(world->team, member->pieces.count, renew_piece, work);
    retire(work);
    fem_sorting_free(&work->estate.sorting);
    free(work->old.items);
    free(work->estate.node_numbers);
    free(work->estate.tet_numbers);
    free(work->sources);
    free(work->order);
}

fem_status fem_fracture_apply(fem_world *world, fem_chunk *chunk, fem_split_source source,
                              fem_error *err)
{
    fem_split split;
    FEM_TRY(fem_record_decode(&split, &fem_split_layout, chunk, err));
    if (split.body >= world->member_count ||
        !(world->members[split.body].fabric || world->members[split.body].weave))
        return fem_fail(err, FEM_BAD_INPUT, "a split is of a body that cannot break");
    fem_member *member = &world->members[split.body];
    const fem_body_state *actor = member->actor;
    double step = 1 / (world->settings.run.fps * (double)fem_world_steps(&world->settings));
    rebuilding work = {{.member = member, .step = step},
                       &split,
                       member->pieces,
                       actor->mesh.node_count,
                       .node_pieces =
                           fem_copy(actor->node_pieces, actor->mesh.node_count, sizeof(uint32_t))};
    fem_status status = fem_playback_apply(&world->playback, chunk, err);
    if (status == FEM_OK) {
        find_fates(&work);
        member->has_read_split |= source == FEM_SPLIT_READ;
        if (!member->has_read_split || pieces_fit(&work))
            rebuild(world, &work);
        else
            status = fem_fail(err, FEM_BAD_INPUT, "the pieces of a split do not fit its elements");
    }
    free(work.fates);
    free(work.node_pieces);
    return status;
}
