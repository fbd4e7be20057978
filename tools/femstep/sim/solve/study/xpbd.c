/* XPBD as it is published, under --iterations, and otherwise restarted until it converges.
 *
 * The published method starts from the free flight of the nodes with no stress, and its answer is
 * not the stage's: constraints turn while they push. A restart begins with each tet's present
 * stress and moves the nodes by what is then out of balance, so it comes to rest only at the true
 * answer. Its nodes are made heavier, so that a few sweeps can settle them. */
#include "solve/study/xpbd.h"

#include "constraint/contact_solver.h"
#include "model/flops.h"
#include "model/nodal.h"
#include "solve/study/nonlinear_cg.h"

#include <string.h>

enum { PATIENCE = 200, RESTART_SWEEPS = 2, SELECTIONS_PER_TASK = 16 };
enum { CONTACT_ROUNDS = 4, MAX_BACKTRACKS = 8 };

/* In a restart a node's inertia is raised by this share of its stiffness. */
static const double ADDED_INERTIA = 1.0 / 8;

/* The tets by colours, in each of which they share no node. */
typedef struct {
    size_t colour_count;
    uint32_t *starts;
    sim_selection *selections;
} colouring;

typedef struct {
    sim_island_solver *solver;
    const sim_solver_body *solver_body;
    sim_xpbd constraints;
    sim_multipliers *multipliers;
    fem_float4 *corrections; /* how far the constraints have moved each node */
    fem_float4 *move;        /* scratch */

    sim_xpbd_function *visit;
    size_t first, end; /* the selections being visited */
} xpbd;

static const colouring *colour(sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    const sim_flex_model *model = flex->model;
    size_t count = model->tet_count;
    colouring *plan = FEM_TAKE(&flex->pool, colouring, 1);
    uint32_t *colours = FEM_NEW(uint32_t, count);
    fem_indices waiting = {0};
    for (uint32_t t = 0; t < count; t++)
        FEM_PUSH(waiting, t);
    plan->colour_count = fem_colouring_greedy(colours, &waiting, (const uint32_t *)model->corners,
                                              model->node_count, NULL);
    fem_groups tets = fem_groups_by_label(colours, count, plan->colour_count);
    plan->starts = FEM_TAKE(&flex->pool, uint32_t, plan->colour_count + 1);
    plan->selections = FEM_TAKE(&flex->pool, sim_selection, count / FEM_LANES + plan->colour_count);
    for (uint32_t c = 0, made = 0; c < plan->colour_count; plan->starts[++c] = made)
        for (size_t i = tets.start[c]; i < tets.start[c + 1]; i += FEM_LANES)
            plan->selections[made++] = sim_select_run(tets.members, i, tets.start[c + 1], count);
    fem_groups_free(&tets);
    fem_free(waiting.items);
    fem_free(colours);
    return plan;
}

static void *start(sim_island_solver *solver, sim_solver_body *solver_body, fem_pool *pool)
{
    sim_flex *flex = solver_body->flex;
    if (!flex->work.plan)
        flex->work.plan = colour(solver_body->piece);
    const colouring *plan = flex->work.plan;
    xpbd *work = FEM_TAKE(pool, xpbd, 1);
    *work = (xpbd){solver,
                   solver_body,
                   {flex->work.law, sim_tets_list(solver_body->piece, pool), flex->state.z,
                    FEM_TAKE(pool, float, flex->model->node_count), sim_nodal_pins(flex, pool)},
                   FEM_TAKE(pool, sim_multipliers, plan->starts[plan->colour_count]),
                   .corrections = sim_nodal_new(flex, pool),
                   .move = sim_nodal_new(flex, pool)};
    return work;
}

static void visit_task(void *context, size_t index)
{
    xpbd *work = context;
    const colouring *plan = work->solver_body->flex->work.plan;
    size_t first = work->first + index * SELECTIONS_PER_TASK;
    for (size_t p = first; p < FEM_MIN(first + SELECTIONS_PER_TASK, work->end); p++)
        work->visit(&work->constraints, &plan->selections[p], &work->multipliers[p]);
}

static void sweep(xpbd *work, sim_xpbd_function *visit, bool backward, double cost)
{
    sim_flex *flex = work->solver_body->flex;
    const colouring *plan = flex->work.plan;
    work->visit = visit;
    for (size_t i = 0; i < plan->colour_count; i++) {
        size_t c = backward ? plan->colour_count - 1 - i : i;
        work->first = plan->starts[c];
        work->end = plan->starts[c + 1];
        fem_parallel_for(work->solver->threads,
                         sim_ceil_div(work->end - work->first, SELECTIONS_PER_TASK), visit_task,
                         work);
    }
    work->solver->stats->operations += cost * (double)flex->model->tet_count;
}

/* Inverse inertia, with `added_inertia` times each node's stiffness, and its contact blocks if
 * asked. */
static void set_inverse_masses(xpbd *work, double added_inertia, bool with_contacts)
{
    sim_flex *flex = work->solver_body->flex;
    float *inverse_masses = work->constraints.inverse_masses;
    for (size_t n = 0; n < flex->model->node_count; n++)
        inverse_masses[n] = (float)(1 / (sim_inertia_term(flex, n) +
                                         added_inertia * sim_stiffness_trace(flex->model, n) / 3));
    for (size_t i = 0; with_contacts && i < work->solver_body->hessian.count; i++) {
        const sim_hessian_block *block = &work->solver_body->hessian.items[i];
        double stiffness = sqrt(fem_mat_dot(block->fine, block->fine));
        if (!work->constraints.free[block->node])
            inverse_masses[block->node] =
                (float)(1 / (1 / inverse_masses[block->node] + stiffness));
    }
    for (size_t p = 0; p < flex->pin_count; p++)
        if ((flex->pins[p].axes & FEM_ALL_AXES) == FEM_ALL_AXES)
            inverse_masses[flex->pins[p].node] = 0;
}

static void restart(void *context, fem_float4 *move, double taken)
{
    (void)taken;
    xpbd *work = context;
    sim_flex *flex = work->solver_body->flex;
    set_inverse_masses(work, ADDED_INERTIA, true);
    work->constraints.z = flex->state.z;
    sweep(work, FEM_DISPATCH(sim_xpbd_load), false, SIM_COST_CONSTRAINT_LOAD);
    for (size_t n = 0; n < flex->model->node_count; n++)
        move[n] = flex->state.z[n] - work->constraints.inverse_masses[n] * flex->work.gradient[n];
    work->constraints.z = move;
    for (int s = 0; s < RESTART_SWEEPS; s++)
        sweep(work, FEM_DISPATCH(sim_xpbd_project), s % 2, SIM_COST_CONSTRAINT);
    for (size_t n = 0; n < flex->model->node_count; n++)
        move[n] -= flex->state.z[n];
}

/* How far a node is from where its contacts and the constraints so far would have it. */
static fem_float4 imbalance(const xpbd *work, size_t n)
{
    sim_flex *flex = work->solver_body->flex;
    return flex->work.target[n] + work->corrections[n] - flex->state.z[n] +
           flex->work.contact_forces[n] / ((float)flex->work.inertia * flex->model->masses[n]);
}

static void find_moves(xpbd *work)
{
    sim_flex *flex = work->solver_body->flex;
    for (size_t n = 0; n < flex->model->node_count; n++)
        work->move[n] = imbalance(work, n);
    sim_nodal_project(work->solver_body->piece, work->move);
    set_inverse_masses(work, 0, true);
    for (size_t n = 0; n < flex->model->node_count; n++)
        work->move[n] *= (float)flex->work.inertia * flex->model->masses[n] *
                         work->constraints.inverse_masses[n];
    sim_nodal_project(work->solver_body->piece, work->move);
}

/* Takes that share of the moves. Returns how steeply the energy then falls along them. */
static double move_nodes(sim_island_solver *solver, xpbd *const *works, double share)
{
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_flex *flex = sim_solver_flex(solver, s);
        sim_nodal_add_scaled(flex, flex->state.z, flex->state.z, (float)share, works[s]->move);
    }
    if (share != 0)
        sim_contacts_solve(solver);
    double descent = 0;
    for (size_t s = 0; s < solver->flexible.count && solver->constraints; s++) {
        sim_flex *flex = sim_solver_flex(solver, s);
        for (size_t n = 0; n < flex->model->node_count; n++)
            descent += flex->work.rate * flex->work.inertia * flex->model->masses[n] *
                       fem_float4_sum(imbalance(works[s], n) * works[s]->move[n]);
    }
    return descent;
}

/* The contacts' part of an iteration, with the tets' forces held; at first also the free flight. */
static void balance_nodes(sim_island_solver *solver, xpbd *const *works)
{
    sim_contact_hessian_assemble(solver);
    for (size_t s = 0; s < solver->flexible.count; s++)
        find_moves(works[s]);
    double descent = move_nodes(solver, works, 0), length = 1, end = move_nodes(solver, works, 1);
    for (int tries = 0; tries < MAX_BACKTRACKS && descent > 0 && end < -descent / 4; tries++) {
        double shorter = length * fem_clamp(descent / (descent - end), 0.02, 0.8);
        end = move_nodes(solver, works, shorter - length);
        length = shorter;
    }
}

/* Returns the sum of mass times the square of what the sweep moved. */
static double project(xpbd *work)
{
    sim_flex *flex = work->solver_body->flex;
    set_inverse_masses(work, 0, false);
    memcpy(work->move, flex->state.z, flex->model->node_count * sizeof *work->move);
    sweep(work, FEM_DISPATCH(sim_xpbd_project), false, SIM_COST_CONSTRAINT);
    double sum = 0;
    for (size_t n = 0; n < flex->model->node_count; n++) {
        fem_float4 moved = flex->state.z[n] - work->move[n];
        work->corrections[n] += moved;
        sum += flex->model->masses[n] * fem_float4_sum(moved * moved);
    }
    return sum;
}

static sim_outcome solve_plainly(sim_island_solver *solver)
{
    fem_pool pool = {0};
    xpbd **works = FEM_TAKE(&pool, xpbd *, solver->flexible.count);
    for (size_t s = 0; s < solver->flexible.count; s++)
        works[s] = start(solver, solver->flexible.items[s], &pool);
    sim_outcome outcome = {.converged = true};
    for (double maximum = 0; outcome.iterations < solver->settings->iterations;
         outcome.iterations++) {
        for (int round = 0; round < (solver->constraints ? CONTACT_ROUNDS : 1); round++)
            balance_nodes(solver, works);
        double moved = 0;
        for (size_t s = 0; s < solver->flexible.count; s++)
            moved += project(works[s]);
        maximum = fem_max(maximum, moved);
        outcome.residual = maximum == 0 ? 0 : sqrt(moved / maximum);
        sim_solver_charge(solver, SIM_TIME_SEARCH);
        sim_contacts_solve(solver);
    }
    for (int round = 0; round < CONTACT_ROUNDS && solver->constraints; round++)
        balance_nodes(solver, works);
    fem_pool_free(&pool);
    sim_stage_gradient(solver, true); /* which finds the plastic flow */
    return outcome;
}

sim_outcome sim_solve_xpbd(sim_island_solver *solver)
{
    if (solver->settings->iterations > 0)
        return solve_plainly(solver);
    return sim_nonlinear_cg(solver,
                            &(sim_direction_method){start, restart, PATIENCE, .conjugates = true});
}
