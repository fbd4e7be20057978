#include "solve/study/local.h"

#include "model/flops.h"
#include "model/nodal.h"
#include "solve/study/nonlinear_cg.h"

#include <string.h>

enum { PATIENCE = 200 };

sim_local *sim_local_start(sim_island_solver *solver, sim_solver_body *solver_body, fem_pool *pool)
{
    sim_flex *flex = solver_body->flex;
    if (!flex->work.plan)
        flex->work.plan = sim_local_plan_new(solver_body->piece);
    sim_local *local = FEM_TAKE(pool, sim_local, 1);
    *local = (sim_local){solver,
                         solver_body,
                         flex->work.plan,
                         sim_tets_list(solver_body->piece, pool),
                         .start = flex->state.z,
                         .z = sim_nodal_new(flex, pool),
                         .linear = sim_nodal_new(flex, pool),
                         .diagonal = FEM_TAKE(pool, fem_float4_mat3, flex->model->node_count),
                         .free = sim_nodal_pins(flex, pool)};
    return local;
}

void sim_local_prepare(sim_local *local)
{
    sim_flex *flex = local->solver_body->flex;
    const sim_flex_model *model = flex->model;
    memcpy(local->z, flex->state.z, model->node_count * sizeof *local->z);
    memcpy(local->linear, flex->work.gradient, model->node_count * sizeof *local->linear);
    FEM_DISPATCH(sim_local_subtract_tets)(local);
    for (size_t n = 0; n < model->node_count; n++)
        local->diagonal[n] =
            fem_float4_mat_from(fem_mat_diagonal(flex->work.inertia * model->masses[n]));
    for (size_t i = 0; i < local->solver_body->hessian.count; i++) {
        const sim_hessian_block *block = &local->solver_body->hessian.items[i];
        local->diagonal[block->node] = fem_float4_mat_from(fem_mat_add_scaled(
            block->fine, flex->work.inertia * model->masses[block->node], fem_mat_identity()));
    }
    local->solver->stats->operations += (double)model->tet_count * SIM_COST_FORCES;
}

typedef struct {
    sim_local *local;
    const sim_update_batch *batches;
} colour_job;

static void update_task(void *context, size_t index)
{
    colour_job *work = context;
    FEM_DISPATCH(sim_local_update)(work->local, &work->batches[index]);
}

static void sweep(sim_local *local, bool backward)
{
    const sim_local_plan *plan = local->plan;
    for (size_t i = 0; i < plan->colour_count; i++) {
        const uint32_t *start = plan->colour_starts + (backward ? plan->colour_count - 1 - i : i);
        fem_parallel_for(local->solver->threads, start[1] - start[0], update_task,
                         &(colour_job){local, plan->batches + start[0]});
    }
    local->solver->stats->operations += plan->operations;
}

static void *start(sim_island_solver *solver, sim_solver_body *solver_body, fem_pool *pool)
{
    return sim_local_start(solver, solver_body, pool);
}

static void propose(sim_local *local, fem_float4 *move, bool symmetric)
{
    sim_local_prepare(local);
    sweep(local, false);
    if (symmetric)
        sweep(local, true);
    for (size_t n = 0; n < local->solver_body->flex->model->node_count; n++)
        move[n] = local->z[n] - local->start[n];
}

static void go_forward(void *work, fem_float4 *move, double taken)
{
    (void)taken;
    propose(work, move, false);
}

static void go_both_ways(void *work, fem_float4 *move, double taken)
{
    (void)taken;
    propose(work, move, true);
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
