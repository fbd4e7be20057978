#include "solve/study/baraff_witkin.h"

#include "constraint/contact_solver.h"
#include "model/nodal.h"

#include <string.h>

/* A difference moves no node by more than this share of its piece. Less would be lost in
 * rounding. */
static const double PROBE_SHARE = 3e-3;

/* A solution whose true secant work is this many times the linearised one has gained energy. */
static const double MAX_WORK_RATIO = 3;

struct sim_linearised {
    fem_float4 *start,
        *behind;               /* by slot: the gradient at the origin, and at the probe behind it */
    fem_float4 *probe, *guess; /* by node */
    double expected;           /* the secant work at the last evaluation */
};

static void evaluate_at(sim_island_solver *solver, sim_flex *flex, fem_float4 *probe, float share)
{
    for (size_t n = 0; n < flex->model->row_count; n++)
        probe[n] = fem_float4_add_scaled(flex->work.origin[n], share,
                                         flex->state.z[n] - flex->work.origin[n]);
    sim_nodal_evaluate(flex, probe, solver->threads, solver->stats);
}

/* The secant work (g(z) - g(origin)) . (z - origin), with inertia and the forces in the
 * slots [J]. */
static double secant_work(sim_flex *flex, const sim_linearised *own)
{
    const sim_flex_model *model = flex->model;
    double work = 0;
    for (size_t n = 0; n < model->row_count; n++) {
        fem_float4 move = flex->state.z[n] - flex->work.origin[n];
        work += flex->work.inertia * model->masses[n] * fem_float4_sum(move * move);
    }
    for (size_t i = 0; i < model->slot_count; i++) {
        size_t n = model->slot_nodes[i];
        work += fem_float4_sum((flex->state.z[n] - flex->work.origin[n]) *
                               (flex->work.slot_gradients[i] - own->start[i]));
    }
    return work;
}

/* Fills the slots with g(origin) + K (z - origin). */
static void evaluate_linearised(sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_piece *piece = solver->flexible.items[s]->piece;
        sim_flex *flex = piece->flex;
        sim_linearised *own = &solver->linearised[s];
        fem_float4 *slots = flex->work.slot_gradients;
        if (own->expected < 0) { /* the matrix is indefinite: this ends the solve */
            slots[0] = fem_float4_all(NAN);
            continue;
        }
        for (size_t n = 0; n < flex->model->row_count; n++)
            own->probe[n] = flex->state.z[n] - flex->work.origin[n];
        double move = sim_nodal_max_norm(flex, own->probe),
               maximum = PROBE_SHARE * piece->bounding_radius;
        float share = (float)(maximum / fem_max(maximum, move));
        evaluate_at(solver, flex, own->probe, -share);
        memcpy(own->behind, slots, flex->model->slot_count * sizeof *slots);
        evaluate_at(solver, flex, own->probe, share);
        for (size_t i = 0; i < flex->model->slot_count; i++)
            slots[i] =
                fem_float4_add_scaled(own->start[i], 0.5F / share, slots[i] - own->behind[i]);
        own->expected = secant_work(flex, own);
    }
}

static sim_linearised linearise(sim_island_solver *solver, sim_flex *flex, fem_pool *pool)
{
    size_t slots = flex->model->slot_count, rows = flex->model->row_count;
    sim_nodal_evaluate(flex, flex->work.origin, solver->threads, solver->stats);
    return (sim_linearised){
        fem_pool_adopt(pool, fem_copy(flex->work.slot_gradients, slots, sizeof(fem_float4))),
        FEM_TAKE(pool, fem_float4, slots), FEM_TAKE(pool, fem_float4, rows),
        .guess = fem_pool_adopt(pool, fem_copy(flex->state.z, rows, sizeof(fem_float4)))};
}

/* Checks the solution against the true forces, which also finds the plastic flow. */
static bool is_acceptable(sim_island_solver *solver)
{
    bool acceptable = true;
    evaluate_linearised(solver);
    for (size_t s = 0; s < solver->flexible.count && acceptable; s++) {
        sim_flex *flex = sim_solver_flex(solver, s);
        const sim_linearised *own = &solver->linearised[s];
        sim_nodal_evaluate(flex, flex->state.z, solver->threads, solver->stats);
        acceptable = own->expected >= 0 && secant_work(flex, own) <= MAX_WORK_RATIO * own->expected;
    }
    return acceptable;
}

sim_outcome sim_solve_linearised(sim_island_solver *solver)
{
    fem_pool pool = {0};
    solver->linearised = FEM_TAKE(&pool, sim_linearised, solver->flexible.count);
    for (size_t s = 0; s < solver->flexible.count; s++)
        solver->linearised[s] = linearise(solver, sim_solver_flex(solver, s), &pool);
    solver->evaluate = evaluate_linearised;
    sim_outcome outcome = sim_solve_lbfgs(solver);
    bool kept = (outcome.converged || solver->settings->iterations > 0) && is_acceptable(solver);
    for (size_t s = 0; s < solver->flexible.count && !kept; s++) {
        sim_flex *flex = sim_solver_flex(solver, s);
        memcpy(flex->state.z, solver->linearised[s].guess,
               flex->model->row_count * sizeof *flex->state.z);
    }
    solver->evaluate = NULL;
    fem_pool_free(&pool);
    if (kept)
        return outcome;
    solver->stats->solves_not_linearised++;
    sim_contacts_solve(solver);
    return sim_solve_lbfgs(solver);
}
