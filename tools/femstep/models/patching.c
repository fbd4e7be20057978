#include "models/patching.h"

/* A patch is closed when it has this many slots or batches. The last batches may add 2,048 slots.
 */
enum { FULL_SLOTS = 768, FULL_BATCHES = 512 };

fem_patching fem_patching_begin(fem_elements *elements, size_t node_count, fem_pool *pool)
{
    fem_patching work = {elements, pool, node_count, .latest = FEM_NEW(uint32_t, node_count)};
    for (size_t p = 0; p < elements->patch_count; p++)
        FEM_PUSH(work.patches, elements->patches[p]);
    for (size_t slot = 0; slot < elements->slot_count; slot++)
        FEM_PUSH(work.slots, elements->slot_nodes[slot]);
    return work;
}

void fem_patching_add(fem_patching *work, fem_term_function *evaluate, void *batches, size_t count)
{
    size_t known = work->patches.count;
    fem_patch *last = known > work->elements->patch_count ? &work->patches.items[known - 1] : NULL;
    if (last && last->term.evaluate == evaluate && last->slot_count < FULL_SLOTS &&
        last->term.count < FULL_BATCHES)
        last->term.count += count;
    else
        FEM_PUSH(work->patches, (fem_patch){.first_slot = (uint32_t)work->slots.count,
                                            .term = {evaluate, batches, count}});
}

uint16_t fem_patching_slot(fem_patching *work, uint32_t node)
{
    fem_patch *patch = &work->patches.items[work->patches.count - 1];
    if (work->latest[node] <= patch->first_slot) {
        FEM_PUSH(work->slots, node);
        work->latest[node] = (uint32_t)work->slots.count;
        patch->slot_count++;
    }
    return (uint16_t)(4 * (work->latest[node] - 1 - patch->first_slot));
}

void fem_patching_end(fem_patching *work)
{
    fem_elements *elements = work->elements;
    elements->patch_count = work->patches.count;
    elements->patches = fem_pool_adopt(work->pool, work->patches.items);
    elements->slot_count = work->slots.count;
    elements->slot_nodes = fem_pool_adopt(work->pool, work->slots.items);
    elements->slot_gradients = FEM_TAKE(work->pool, fem_float4, work->slots.count);
    free(work->latest);
}
