#include "solvers/flow.h"

#include "elasticity/kind.h"

static void set_times(const fem_island *island, bool within_step)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_mover *mover = &island->movers[island->solids.items[s]];
        fem_plasticity *plasticity = &mover->piece->solid->elements.plasticity;
        plasticity->elapsed = within_step ? island->stage.at : 0;
        plasticity->damping = within_step ? mover->damping : 0;
    }
}

void fem_flow_begin(fem_island *island)
{
    set_times(island, !island->settings->run.is_static);
}

static fem_solid *flowing_solid(const fem_island *island, size_t index)
{
    fem_task task = island->patches.items[index];
    fem_solid *solid = island->movers[task.mover].piece->solid;
    return solid->elements.patches[task.index].flowing ? solid : NULL;
}

static void commit_task(void *context, size_t index)
{
    const fem_island *island = context;
    const fem_solid *solid = flowing_solid(island, index);
    size_t patch = island->patches.items[index].index;
    if (solid)
        fem_solid_commit(solid, patch, solid->z);
}

void fem_flow_end(fem_island *island)
{
    if (!island->last)
        return;
    bool any = false;
    for (size_t i = 0; i < island->patches.count && !any; i++)
        any = flowing_solid(island, i) != NULL;
    if (any)
        fem_parallel_for(island->team, island->patches.count, commit_task, island);
    set_times(island, false);
    fem_island_charge(island, FEM_TIME_FORCES);
}
