#include "solve/plastic_commit.h"

#include "elements/flex.h"

static void set_times(const sim_island_solver *solver, bool within_step)
{
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_solver_body *solver_body = &solver->bodies[solver->flexes.items[s]];
        sim_flex_work *work = &solver_body->piece->flex->work;
        work->elapsed = within_step ? solver->stage.at : 0;
        work->damping = within_step ? solver_body->damping : 0;
    }
}

void sim_plastic_begin(sim_island_solver *solver)
{
    set_times(solver, !solver->settings->is_static);
}

static sim_flex *flowing_solid(const sim_island_solver *solver, size_t index)
{
    sim_task task = solver->patches.items[index];
    sim_flex *flex = solver->bodies[task.body].piece->flex;
    return flex->work.patches[task.index].flowing ? flex : NULL;
}

static void commit_task(void *context, size_t index)
{
    const sim_island_solver *solver = context;
    sim_flex *flex = flowing_solid(solver, index);
    size_t patch = solver->patches.items[index].index;
    if (flex)
        flex->model->type->commit(flex, patch, flex->state.z);
}

void sim_plastic_commit(sim_island_solver *solver)
{
    if (!solver->last)
        return;
    bool any = false;
    for (size_t i = 0; i < solver->patches.count && !any; i++)
        any = flowing_solid(solver, i) != NULL;
    if (any)
        fem_parallel_for(solver->threads, solver->patches.count, commit_task, solver);
    set_times(solver, false);
    sim_solver_charge(solver, SIM_TIME_FORCES);
}
