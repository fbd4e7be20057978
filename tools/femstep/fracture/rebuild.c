/* Replacing the pieces that a split has changed, with their state carried over. */
#include "fracture/fracture.h"
#include "world/holds.h"

typedef enum { UNTOUCHED, EXPOSED, REWIRED } fate;

typedef struct {
    fem_member *member;
    const fem_split *split;
    double time;

    /* As they were before the split. */
    fem_pieces old;
    size_t node_count;
    uint32_t *node_pieces, *node_numbers;
    uint32_t *tet_numbers; /* of the tets of rewired pieces, among their elements */
    fate *fates;

    fem_sorting sorting;
    uint32_t *sources; /* the old piece that each new one comes from */
    uint32_t *order;   /* of the work: the largest piece first */
} rebuilding;

static uint32_t ancestor(const rebuilding *work, uint32_t node)
{
    while (node >= work->node_count)
        node = work->split->parents[node - work->node_count];
    return node;
}

/* The new piece takes the old one's frame, moved to its own centre, so no node moves. */
static void inherit(const rebuilding *work, fem_piece *piece, const fem_piece *parent)
{
    const fem_motion *from = &parent->motion;
    fem_motion *motion = &piece->motion;
    fem_vec3 arm = fem_mat_apply(from->rotation, fem_sub(piece->rest_centre, parent->rest_centre));
    motion->rotation = from->rotation;
    motion->centre = fem_add(from->centre, arm);
    motion->velocity = fem_add(from->velocity, fem_cross(from->spin, arm));
    motion->spin = from->spin;
    fem_solid *solid = piece->solid;
    for (size_t n = 0; n < solid->node_count; n++) {
        uint32_t number = work->node_numbers[ancestor(work, solid->nodes[n])];
        solid->u[n] = parent->solid->u[number];
        solid->d[n] = parent->solid->d[number];
    }
    fem_elements *elements = &solid->elements;
    for (size_t t = 0; t < elements->tet_count && elements->plasticity.yielded; t++)
        fem_plasticity_carry(&elements->plasticity, t, &parent->solid->elements.plasticity,
                             work->tet_numbers[elements->tets[t]]);
    fem_holds_attach(piece, work->time);
}

static void renew_piece(void *context, size_t task)
{
    const rebuilding *work = context;
    uint32_t number = work->order[task], source = work->sources[number];
    fem_piece **piece = &work->member->pieces.items[number];
    *piece = work->old.items[source];
    if (work->fates[source] == EXPOSED)
        fem_piece_expose(*piece, &work->sorting, number);
    if (work->fates[source] != REWIRED)
        return;
    *piece = fem_piece_new(work->member, &work->sorting, number);
    inherit(work, *piece, work->old.items[source]);
}

static void find_fates(rebuilding *work)
{
    const fem_actor *actor = work->member->actor;
    work->fates = FEM_NEW(fate, work->old.count);
    for (size_t i = 0; i < work->split->opened_count; i++) {
        uint32_t tet = actor->cracks.faces[work->split->opened[i]][0] / 4;
        work->fates[work->node_pieces[ancestor(work, actor->mesh.tets[tet][0])]] = EXPOSED;
    }
    for (size_t i = 0; i < work->split->rewired_count; i++)
        work->fates[work->node_pieces[ancestor(work, work->split->rewired[i][1])]] = REWIRED;
    work->tet_numbers = FEM_NEW(uint32_t, actor->mesh.tet_count);
    for (size_t p = 0; p < work->old.count; p++) {
        const fem_elements *elements = &work->old.items[p]->solid->elements;
        for (uint32_t t = 0; t < elements->tet_count && work->fates[p] == REWIRED; t++)
            work->tet_numbers[elements->tets[t]] = t;
    }
}

static void plan(rebuilding *work)
{
    size_t count = work->member->actor->piece_count;
    const fem_groups *nodes = &work->sorting.nodes;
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
    const fem_pieces *pieces = &work->member->pieces;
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

static void rebuild(fem_world *world, rebuilding *work)
{
    fem_member *member = work->member;
    find_fates(work);
    for (size_t p = 0; p < work->old.count; p++)
        if (work->fates[p] != UNTOUCHED)
            fem_world_wake(world, work->old.items[p]);
    work->sorting = fem_sorting_new(member);
    plan(work);
    work->node_numbers = fem_copy(member->node_numbers, work->node_count, sizeof(uint32_t));
    member->node_numbers =
        fem_resize(member->node_numbers, member->actor->mesh.node_count, sizeof(uint32_t));
    member->pieces = (fem_pieces){0};
    FEM_RESERVE(member->pieces, member->actor->piece_count);
    member->pieces.count = member->actor->piece_count;
    fem_parallel_for(world->team, member->pieces.count, renew_piece, work);
    retire(work);
    fem_sorting_free(&work->sorting);
    free(work->old.items);
    free(work->node_numbers);
    free(work->tet_numbers);
    free(work->fates);
    free(work->sources);
    free(work->order);
}

fem_status fem_fracture_apply(fem_world *world, fem_chunk *chunk, fem_error *err)
{
    fem_split split;
    FEM_TRY(fem_record_decode(&split, &fem_split_layout, chunk, err));
    if (split.body >= world->member_count || !world->members[split.body].fabric)
        return fem_fail(err, FEM_BAD_INPUT, "a split is of a body that cannot break");
    fem_member *member = &world->members[split.body];
    const fem_actor *actor = member->actor;
    rebuilding work = {member,
                       &split,
                       member->grip_time,
                       member->pieces,
                       actor->mesh.node_count,
                       .node_pieces =
                           fem_copy(actor->node_pieces, actor->mesh.node_count, sizeof(uint32_t))};
    fem_status status = fem_playback_apply(&world->playback, chunk, err);
    if (status == FEM_OK)
        rebuild(world, &work);
    free(work.node_pieces);
    return status;
}
