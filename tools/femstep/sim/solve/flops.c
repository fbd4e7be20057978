#include "solve/flops.h"

#include "model/nodal.h"

void sim_count_gradient(const sim_island_solver *solver, bool with_forces)
{
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_flex *flex = sim_solver_flex(solver, s);
        size_t tets = with_forces ? flex->model->tet_count : 0;
        solver->stats->operations +=
            (double)(tets * SIM_COST_FORCES + flex->model->row_count * SIM_COST_GRADIENT);
    }
}

void sim_count_search(const sim_island_solver *solver, size_t history)
{
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_flex *flex = sim_solver_flex(solver, s);
        size_t each = SIM_COST_PRECONDITIONER + (4 + 4 * history) * SIM_COST_VECTOR;
        solver->stats->operations +=
            (double)(flex->model->row_count * each + 4 * flex->model->coarse.skyline.value_count);
    }
}

void sim_count_factorings(const sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_solver_body *solver_body = &solver->bodies[solver->flexes.items[s]];
        const sim_skyline *skyline = &solver_body->piece->flex->model->coarse.skyline;
        solver->stats->factorings += solver_body->factored;
        for (size_t a = 0; a < skyline->size && solver_body->factored; a++)
            solver->stats->operations += 3 * pow(3.0 * (double)(a + 1 - skyline->rows[a].first), 2);
    }
}
