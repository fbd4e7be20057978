#include "solvers/local.h"

#include "solvers/descent.h"
#include "solvers/nodal.h"
#include "solvers/operations.h"

#include <string.h>

enum { PATIENCE = 200 };

fem_local *fem_local_start(fem_island *island, const fem_mover *mover, fem_pool *pool)
{
    fem_solid *solid = mover->piece->solid;
    if (!solid->plan)
        solid->plan = fem_local_plan_new(mover->piece);
    fem_local *local = FEM_TAKE(pool, fem_local, 1);
    *local = (fem_local){island,
                         mover,
                         solid->plan,
                         fem_tets_list(mover->piece, pool),
                         .start = solid->z,
                         .z = FEM_TAKE(pool, fem_float4, solid->node_count),
                         .pull = FEM_TAKE(pool, fem_float4, solid->node_count),
                         .hold = FEM_TAKE(pool, fem_float4_mat3, solid->node_count),
                         .free = fem_nodal_pins(solid, pool)};
    return local;
}

void fem_local_pose(fem_local *local)
{
    const fem_solid *solid = local->mover->piece->solid;
    memcpy(local->z, solid->z, solid->node_count * sizeof *local->z);
    memcpy(local->pull, solid->gradient, solid->node_count * sizeof *local->pull);
    FEM_DISPATCH(fem_local_discount)(local);
    for (size_t n = 0; n < solid->node_count; n++)
        local->hold[n] = fem_float4_mat_from(fem_mat_diagonal(solid->inertia * solid->masses[n]));
    for (size_t i = 0; i < local->mover->ties.count; i++) {
        const fem_tie *tie = &local->mover->ties.items[i];
        local->hold[tie->node] = fem_float4_mat_from(fem_mat_add_scaled(
            tie->fine, solid->inertia * solid->masses[tie->node], fem_mat_identity()));
    }
    local->island->costs->operations += (double)solid->elements.tet_count * FEM_COST_FORCES;
}

typedef struct {
    const fem_local *local;
    const fem_bundle *bundles;
} group;

static void update_task(void *context, size_t index)
{
    const group *work = context;
    FEM_DISPATCH(fem_local_update)(work->local, &work->bundles[index]);
}

static void sweep(const fem_local *local, bool backward)
{
    const fem_local_plan *plan = local->plan;
    for (size_t i = 0; i < plan->group_count; i++) {
        const uint32_t *start = plan->group_starts + (backward ? plan->group_count - 1 - i : i);
        fem_parallel_for(local->island->team, start[1] - start[0], update_task,
                         &(group){local, plan->bundles + start[0]});
    }
    local->island->costs->operations += plan->operations;
}

static void *start(fem_island *island, const fem_mover *mover, fem_pool *pool)
{
    return fem_local_start(island, mover, pool);
}

static void read_move(const fem_local *local, fem_float4 *move)
{
    for (size_t n = 0; n < local->mover->piece->solid->node_count; n++)
        move[n] = local->z[n] - local->start[n];
}

static void go_forward(void *work, fem_float4 *move, double taken)
{
    (void)taken;
    fem_local_pose(work);
    sweep(work, false);
    read_move(work, move);
}

static void go_both_ways(void *work, fem_float4 *move, double taken)
{
    (void)taken;
    fem_local_pose(work);
    sweep(work, false);
    sweep(work, true);
    read_move(work, move);
}

fem_outcome fem_solve_local(fem_island *island)
{
    return fem_descend(island, &(fem_proposer){start, go_forward, PATIENCE, .conjugates = false});
}

fem_outcome fem_solve_local_symmetric(fem_island *island)
{
    return fem_descend(island, &(fem_proposer){start, go_both_ways, PATIENCE, .conjugates = true});
}
