/* Saved states, and the recovery of a world from its latest: see handle.h. */
#include "library/spool.h"

/* A new image is taken once the journal's calls have run this long for each byte of the heap, which
 * is about fifty times as long as the copy takes [s]. The clock so decides when, and no result. */
static const double SECONDS_PER_BYTE = 3e-8;
enum { LONGEST_JOURNAL = 4096 };

static void clear_journal(fempipe_world *world)
{
    while (world->journal.count > 0)
        fempipe_asset_release(world->journal.items[--world->journal.count].asset);
    world->journal_seconds = 0;
}

void fempipe_state_release(fempipe_state *state)
{
    if (!state || --state->holders > 0)
        return;
    fempipe_world *world = state->world;
    *(state->previous ? &state->previous->next : &world->states) = state->next;
    if (state->next)
        state->next->previous = state->previous;
    fem_image_free(&world->heap, state->image);
    for (size_t i = 0; i < state->asset_count; i++)
        fempipe_asset_release(state->assets[i]);
    fem_api_handle_free(world->heap.host, state);
}

static void set_base(fempipe_world *world, fempipe_state *state)
{
    state->holders++;
    fempipe_state_release(world->base);
    world->base = state;
    clear_journal(world);
}

fempipe_status fem_world_rebase(fempipe_world *world)
{
    const fem_contents *contents = world->contents;
    fempipe_state *state = fem_api_handle_new(
        &world->heap.host, sizeof *state + contents->bodies.count * sizeof(void *));
    if (!state)
        return FEM_API_NO_MEMORY;
    sim_world_trim(contents->sim);
    if (!(state->image = fem_image_take(&world->heap))) {
        fem_api_handle_free(world->heap.host, state);
        return FEM_API_NO_MEMORY;
    }
    for (size_t b = 0; b < contents->bodies.count; b++)
        state->assets[state->asset_count++] = fem_asset_hold(contents->bodies.items[b].asset);
    fem_spool_mark(world->spool, state);
    state->world = world;
    state->next = world->states;
    if (state->next)
        state->next->previous = state;
    world->states = state;
    set_base(world, state);
    return FEMPIPE_OK;
}

void fem_world_free_states(fempipe_world *world)
{
    clear_journal(world);
    for (fempipe_state *state = world->states, *next; state; state = next) {
        next = state->next;
        state->holders = 1;
        fempipe_state_release(state);
    }
}

static void drop_views(fempipe_world *world)
{
    fem_world_drop_mirror(world);
    fem_tracked_clear(&world->view_heap);
    world->views.items = NULL;
    world->views.count = world->views.capacity = 0;
}

static void return_to_base(fempipe_world *world)
{
    fem_image_restore(&world->heap, world->base->image);
    fem_world_drop_mirror(world);
    world->revision++;
    world->epoch++;
}

static bool is_refusal(fempipe_status status)
{
    return status == FEMPIPE_BAD_ARGUMENT || status == FEMPIPE_STALE_ID;
}

static fempipe_status replay(void *data)
{
    fempipe_world *world = data;
    /* A step that had no solution has none again, and each other call succeeds again. */
    for (size_t i = 0; i < world->journal.count; i++)
        (void)world->journal.items[i].apply(world, &world->journal.items[i]);
    return FEMPIPE_OK;
}

static fempipe_status repair(fempipe_world *world)
{
    FEM_API_NEEDS(world);
    if (!world->damaged)
        return FEMPIPE_OK;
    return_to_base(world);
    FEM_API_TRY(fem_api_guard(&world->heap, replay, world));
    world->damaged = false;
    (void)fem_world_rebase(world); /* if it can, so that the same calls are not replayed twice */
    return FEMPIPE_OK;
}

static fempipe_status extend_journal(void *data)
{
    fempipe_world *world = data;
    FEM_RESERVE(world->journal, world->journal.count + 1);
    return FEMPIPE_OK;
}

typedef struct {
    fempipe_world *world;
    const fem_change *change;
    bool stands; /* it ran to its end, even if as a step that was undone */
} attempt;

static fempipe_status apply(void *data)
{
    attempt *own = data;
    fempipe_world *world = own->world;
    size_t frame = world->contents->frame;
    fempipe_status status = own->change->apply(world, own->change);
    if (world->spool && world->contents->frame != frame)
        FEM_API_TRY(fem_spool_add_frame(world));
    own->stands = status == FEMPIPE_OK || status == FEMPIPE_NO_SOLUTION;
    return status;
}

fempipe_status fem_world_change(fempipe_world *world, fem_change change)
{
    FEM_API_TRY(repair(world));
    FEM_API_TRY(fem_api_guard(&world->own_heap, extend_journal, world));
    world->serial += world->serial == UINT32_MAX ? 2 : 1; /* 0 is none */
    change.serial = world->serial;
    attempt own = {world, &change, false};
    double began = fem_clock();
    fempipe_status status = fem_api_guard(&world->heap, apply, &own);
    if (!own.stands) {
        if (!is_refusal(status)) {
            world->damaged = true;
            drop_views(world);
        }
        return status;
    }
    change.result = NULL;
    fem_asset_hold(change.asset);
    world->journal.items[world->journal.count++] = change;
    world->journal_seconds += fem_clock() - began;
    if (status == FEMPIPE_OK &&
        (world->journal.count % LONGEST_JOURNAL == 0 ||
         world->journal_seconds > SECONDS_PER_BYTE * (double)world->heap.bytes))
        (void)fem_world_rebase(world); /* without memory for it, the journal goes on */
    return status;
}

fempipe_status fem_world_read(fempipe_world *world, fempipe_status (*work)(void *data), void *data)
{
    FEM_API_TRY(repair(world));
    fempipe_status status = fem_api_guard(&world->view_heap, work, data);
    if (status != FEMPIPE_OK && !is_refusal(status))
        drop_views(world);
    return status;
}

fempipe_status fempipe_world_save(fempipe_world *world, fempipe_state **state)
{
    FEM_API_NEEDS(state);
    *state = NULL;
    FEM_API_TRY(repair(world));
    FEM_API_TRY(fem_world_rebase(world));
    world->base->holders++;
    *state = world->base;
    return FEMPIPE_OK;
}

fempipe_status fempipe_world_restore(fempipe_world *world, fempipe_state *state)
{
    FEM_API_NEEDS(world);
    FEM_API_NEEDS(state);
    FEM_API_REQUIRE(state->world == world, "the state was saved from another world");
    FEM_API_TRY(fem_spool_rewind(world->spool, state));
    set_base(world, state);
    return_to_base(world);
    world->damaged = false;
    return FEMPIPE_OK;
}
