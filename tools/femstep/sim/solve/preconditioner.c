#include "solve/preconditioner.h"

#include "constraint/contact_solver.h"
#include "mechanics/spring_network.h"

#include <string.h>

/* Fabric that a tension wave crosses more often than this is so stiff, or so small, that it would
 * hardly rotate under the two-level preconditioner [1/s]. */
static const double TAUT_RATE = 200;

static const double SMALL_STRAIN = 0.003;

/* Only inertia resists the swing of a solid on its pins. A factor in single precision loses that
 * if it is under this share of the stiffness. */
static const double MIN_SWING_INERTIA = 1e-7;

static double crossing_rate(const sim_flex_model *model)
{
    const fem_spring_network *network = model->data;
    double stiffness = 0, second_moment = 0;
    for (size_t s = 0; s < network->springs.count; s++) {
        fem_spring_state state = fem_spring_at(&network->springs.items[s], network->rest, NULL);
        stiffness += network->springs.items[s].stiffness * state.length * state.length;
    }
    for (size_t n = 0; n < model->node_count; n++)
        second_moment += model->masses[n] * fem_float4_sum(model->rest[n] * model->rest[n]);
    return sqrt(stiffness / (14 * second_moment));
}

void sim_preconditioner_choose(sim_flex *flex)
{
    const sim_flex_model *model = flex->model;
    bool slack = model->type->is_fabric && !(crossing_rate(model) > TAUT_RATE);
    sim_preconditioner *made = flex->work.preconditioner =
        FEM_TAKE(&flex->pool, sim_preconditioner, 1);
    *made = model->edges              ? sim_tet_cholesky_new(flex)
            : model->tet_count > 0    ? sim_two_level_new(flex)
            : sim_flex_is_plate(flex) ? sim_shell_cholesky_new(flex)
            : slack                   ? sim_cloth_two_level_new(flex)
                                      : sim_cloth_cholesky_new(flex);
}

sim_preconditioner *sim_preconditioner_for_statics(sim_flex *flex)
{
    const double cheap = 1e5; /* multiplications for each tet: those of some hundred iterations */
    const sim_flex_model *model = flex->model;
    sim_preconditioner *usual = flex->work.preconditioner;
    if (model->tet_count == 0 || model->edges || model->patches[model->patch_count - 1].has_term ||
        model->cell_members)
        return usual;
    flex->work.preconditioner = FEM_TAKE(&flex->pool, sim_preconditioner, 1);
    *flex->work.preconditioner = sim_tet_cholesky_new(flex);
    flex->work.factored_inertia = 0;
    if (sim_tet_cholesky_work(flex) > cheap * (double)model->tet_count)
        flex->work.preconditioner = usual;
    return usual;
}

static void whole_task(void *context, size_t index)
{
    sim_island_solver *solver = context;
    sim_flex *flex = sim_solver_flex(solver, index);
    if (!flex->work.preconditioner->smooth_block)
        flex->work.preconditioner->solve(flex, solver->threads);
}

/* The coarse solves come first, and other threads smooth the blocks meanwhile. */
static void level_task(void *context, size_t index)
{
    const sim_island_solver *solver = context;
    sim_task task = index < solver->flexible.count
                        ? (sim_task){solver->flexible.items[index], FEM_NONE}
                        : solver->blocks.items[index - solver->flexible.count];
    sim_flex *flex = task.body->flex;
    const sim_preconditioner *preconditioner = flex->work.preconditioner;
    if (preconditioner->smooth_block && task.index == FEM_NONE)
        preconditioner->solve(flex, solver->threads);
    else if (preconditioner->smooth_block)
        preconditioner->smooth_block(flex, &flex->work.blocks[task.index]);
}

void sim_preconditioners_apply(sim_island_solver *solver)
{
    size_t whole = 0;
    for (size_t s = 0; s < solver->flexible.count; s++)
        whole += !sim_solver_flex(solver, s)->work.preconditioner->smooth_block;
    if (whole > 0)
        fem_parallel_for(solver->threads, solver->flexible.count, whole_task, solver);
    if (whole < solver->flexible.count)
        fem_parallel_for(solver->threads, solver->flexible.count + solver->blocks.count, level_task,
                         solver);
}

static void warp_task(void *context, size_t index)
{
    sim_flex *flex = sim_solver_flex(context, index);
    if (flex->work.preconditioner->warp)
        flex->work.preconditioner->warp(flex);
}

static bool is_distorted(const sim_piece *piece)
{
    const sim_flex *flex = piece->flex;
    return 2 * piece->state.strain_energy >
               piece->mass * pow(SMALL_STRAIN * sim_piece_wave_speed(piece), 2) ||
           (flex->state.yielded && memchr(flex->state.yielded, 1, sim_point_batches(flex->model)));
}

static void update_task(void *context, size_t index)
{
    sim_island_solver *solver = context;
    sim_solver_body *solver_body = solver->flexible.items[index];
    sim_flex *flex = solver_body->flex;
    const sim_preconditioner *preconditioner = flex->work.preconditioner;
    double slowest =
        solver_body->piece->motion_type == SIM_DYNAMIC ? solver_body->piece->frequency : 0;
    double inertia =
        fem_max(flex->work.inertia, preconditioner->min_inertia_share * slowest * slowest);
    if (solver_body->swings && flex->model->tet_count > 0)
        inertia = fem_max(inertia, MIN_SWING_INERTIA * flex->model->stiffness);
    flex->work.distorted =
        solver->constraints && !flex->work.is_static && is_distorted(solver_body->piece);
    flex->work.slowest = solver_body->piece->frequency;
    solver_body->factored =
        preconditioner->update(flex, inertia, &solver_body->hessian, solver->threads);
}

void sim_preconditioners_update(sim_island_solver *solver, bool warp)
{
    if (warp)
        fem_parallel_for(solver->threads, solver->flexible.count, warp_task, solver);
    sim_contact_hessian_assemble(solver);
    fem_parallel_for(solver->threads, solver->flexible.count, update_task, solver);
    for (size_t s = 0; s < solver->flexible.count; s++) {
        bool factored = solver->flexible.items[s]->factored;
        solver->stats->factorings += factored;
        solver->stats->operations +=
            factored * 2 * sim_solver_flex(solver, s)->model->coarse.matrix.work;
    }
    sim_solver_charge(solver, SIM_TIME_FACTORING);
}

bool sim_preconditioners_overdue(const sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexible.count; s++) {
        const sim_flex *flex = sim_solver_flex(solver, s);
        if (flex->work.preconditioner->overdue && flex->work.preconditioner->overdue(flex))
            return true;
    }
    return false;
}
