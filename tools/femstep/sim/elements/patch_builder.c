#include "elements/patch_builder.h"

/* A patch is closed when it has this many slots or batches. The last batches may add 2,048 slots.
 */
enum { FULL_SLOTS = 768, FULL_BATCHES = 512 };

sim_patch_builder sim_patch_builder_begin(sim_flex_model *model)
{
    sim_patch_builder work = {model, &model->pool, .latest = FEM_NEW(uint32_t, model->row_count)};
    for (size_t p = 0; p < model->patch_count; p++)
        FEM_PUSH(work.patches, model->patches[p]);
    for (size_t slot = 0; slot < model->slot_count; slot++)
        FEM_PUSH(work.slots, model->slot_nodes[slot]);
    return work;
}

void sim_patch_builder_open(sim_patch_builder *work, sim_patch patch)
{
    patch.first_slot = (uint32_t)work->slots.count;
    FEM_PUSH(work->patches, patch);
}

void sim_patch_builder_add(sim_patch_builder *work, sim_term_function *evaluate,
                           const void *batches, size_t count)
{
    size_t known = work->patches.count;
    sim_patch *last = known > work->model->patch_count ? &work->patches.items[known - 1] : NULL;
    if (last && last->term.evaluate == evaluate && last->slot_count < FULL_SLOTS &&
        last->term.count < FULL_BATCHES)
        last->term.count += count;
    else
        sim_patch_builder_open(work,
                               (sim_patch){.has_term = true, .term = {evaluate, batches, count}});
}

uint16_t sim_patch_builder_slot(sim_patch_builder *work, uint32_t node)
{
    sim_patch *patch = &work->patches.items[work->patches.count - 1];
    if (work->latest[node] <= patch->first_slot) {
        FEM_PUSH(work->slots, node);
        work->latest[node] = (uint32_t)work->slots.count;
        patch->slot_count++;
    }
    return (uint16_t)(4 * (work->latest[node] - 1 - patch->first_slot));
}

void sim_patch_builder_end(sim_patch_builder *work)
{
    sim_flex_model *model = work->model;
    model->patch_count = work->patches.count;
    model->patches = fem_pool_adopt(work->pool, work->patches.items);
    model->slot_count = work->slots.count;
    model->slot_nodes = fem_pool_adopt(work->pool, work->slots.items);

    fem_free(work->latest);
}
