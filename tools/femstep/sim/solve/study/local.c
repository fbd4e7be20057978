#include "solve/study/local.h"

#include "model/nodal.h"
#include "solve/flops.h"
#include "solve/study/nonlinear_cg.h"

#include <string.h>

enum { PATIENCE = 200 };

sim_local *sim_local_start(sim_island_solver *solver, const sim_solver_body *solver_body,
                           fem_pool *pool)
{
    sim_flex *flex = solver_body->piece->flex;
    if (!flex->work.plan)
        flex->work.plan = sim_local_plan_new(solver_body->piece);
    sim_local *local = FEM_TAKE(pool, sim_local, 1);
    *local = (sim_local){solver,
                         solver_body,
                         flex->work.plan,
                         sim_tets_list(solver_body->piece, pool),
                         .start = flex->state.z,
                         .z = FEM_TAKE(pool, fem_float4, flex->model->node_count),
                         .pull = FEM_TAKE(pool, fem_float4, flex->model->node_count),
                         .hold = FEM_TAKE(pool, fem_float4_mat3, flex->model->node_count),
                         .free = sim_nodal_pins(flex, pool)};
    return local;
}

void sim_local_pose(sim_local *local)
{
    sim_flex *flex = local->solver_body->piece->flex;
    memcpy(local->z, flex->state.z, flex->model->node_count * sizeof *local->z);
    memcpy(local->pull, flex->work.gradient, flex->model->node_count * sizeof *local->pull);
    FEM_DISPATCH(sim_local_discount)(local);
    for (size_t n = 0; n < flex->model->node_count; n++)
        local->hold[n] =
            fem_float4_mat_from(fem_mat_diagonal(flex->work.inertia * flex->model->masses[n]));
    for (size_t i = 0; i < local->solver_body->hessian.count; i++) {
        const sim_hessian_block *tie = &local->solver_body->hessian.items[i];
        local->hold[tie->node] = fem_float4_mat_from(fem_mat_add_scaled(
            tie->fine, flex->work.inertia * flex->model->masses[tie->node], fem_mat_identity()));
    }
    local->solver->stats->operations += (double)flex->model->tet_count * SIM_COST_FORCES;
}

typedef struct {
    const sim_local *local;
    const sim_bundle *bundles;
} group;

static void update_task(void *context, size_t index)
{
    const group *work = context;
    FEM_DISPATCH(sim_local_update)(work->local, &work->bundles[index]);
}

static void sweep(const sim_local *local, bool backward)
{
    const sim_local_plan *plan = local->plan;
    for (size_t i = 0; i < plan->group_count; i++) {
        const uint32_t *start = plan->group_starts + (backward ? plan->group_count - 1 - i : i);
        fem_parallel_for(local->solver->threads, start[1] - start[0], update_task,
                         &(group){local, plan->bundles + start[0]});
    }
    local->solver->stats->operations += plan->operations;
}

static void *start(sim_island_solver *solver, const sim_solver_body *solver_body, fem_pool *pool)
{
    return sim_local_start(solver, solver_body, pool);
}

static void read_move(const sim_local *local, fem_float4 *move)
{
    for (size_t n = 0; n < local->solver_body->piece->flex->model->node_count; n++)
        move[n] = local->z[n] - local->start[n];
}

static void go_forward(void *work, fem_float4 *move, double taken)
{
    (void)taken;
    sim_local_pose(work);
    sweep(work, false);
    read_move(work, move);
}

static void go_both_ways(void *work, fem_float4 *move, double taken)
{
    (void)taken;
    sim_local_pose(work);
    sweep(work, false);
    sweep(work, true);
    read_move(work, move);
}

sim_outcome sim_solve_local(sim_island_solver *solver)
{
    return sim_nonlinear_cg(
        solver, &(sim_direction_method){start, go_forward, PATIENCE, .conjugates = false});
}

sim_outcome sim_solve_local_symmetric(sim_island_solver *solver)
{
    return sim_nonlinear_cg(
        solver, &(sim_direction_method){start, go_both_ways, PATIENCE, .conjugates = true});
}
