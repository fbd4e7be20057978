#include "constraint/sweeps.h"

#include "constraint/rigid_newton.h"
#include "constraint/rows.h"

enum { MAX_ROUNDS = 6 };

static bool sweep_rows(sim_island_solver *solver, size_t max_sweeps)
{
    sim_contact_solver *constraints = solver->constraints;
    size_t sweeps = FEM_DISPATCH(sim_pgs_solve)(
        &(sim_row_system){constraints->rows, constraints->coupled_count, constraints->responses,
                          solver->body_count + 1, constraints->batches, &constraints->dissection},
        constraints->tolerance, max_sweeps);
    solver->stats->sweeps += sweeps;
    return sweeps < max_sweeps;
}

/* Whether what the sweeps have left would let some contact sink past its tolerance. */
static bool would_sink(const sim_contact_solver *constraints, double time)
{
    for (size_t c = 0; c < constraints->coupled_count; c++) {
        const sim_row *row = &constraints->rows[c];
        float speed = -sim_row_residual(row, constraints->responses)[0];
        if (speed > SIM_SINKING_SPEED * constraints->tolerance &&
            row->impulse[0] < row->max_normal && row->normal_mass > 0 &&
            speed * (float)time > constraints->pairs[constraints->caches[c].pair].tolerance)
            return true;
    }
    return false;
}

static void solve_uncoupled(sim_contact_solver *constraints, size_t first, size_t end)
{
    FEM_DISPATCH(sim_pgs_solve)
    (&(sim_row_system){constraints->rows + first, .row_count = end - first}, 0, 1);
}

void sim_sweep_coupled(sim_island_solver *solver, bool rough)
{
    sim_contact_solver *constraints = solver->constraints;
    solve_uncoupled(constraints, constraints->coupled_count, constraints->decoupled.first);
    size_t spent = constraints->batches ? SIM_BATCHED_SWEEPS : SIM_MIN_SWEEPS;
    if (!constraints->stalls && sweep_rows(solver, spent))
        return;
    size_t budget = SIM_ROW_VISITS * spent / SIM_MIN_SWEEPS / constraints->coupled_count;
    for (; !constraints->stalls; spent *= 2) {
        if (spent >= budget &&
            (spent >= SIM_MAX_BUDGETS * budget ||
             !would_sink(constraints, solver->stage.length * solver->stage.extension))) {
            solver->stats->contact_solves_unconverged++;
            return;
        }
        constraints->stalls =
            2 * (double)spent >= FEM_DISPATCH(sim_rigid_newton_cost)(solver, 2 * (double)spent);
        if (!constraints->stalls && sweep_rows(solver, spent))
            return;
    }
    FEM_DISPATCH(sim_rigid_newton_solve)(solver, rough);
}

void sim_sweep_flexes(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    size_t count = 0, end = constraints->decoupled.first;
    for (size_t c = 0; c < end && solver->body_count > SIM_HEAP_PIECES; c++)
        count += constraints->caches[c].flex_compliance > 0;
    if (solver->body_count <= SIM_HEAP_PIECES || 2 * count > end) {
        sim_sweep_coupled(solver, true);
        return;
    }
    fem_pool pool = {0};
    sim_row *rows = FEM_TAKE(&pool, sim_row, count);
    for (size_t c = 0, i = 0; c < end; c++)
        if (constraints->caches[c].flex_compliance > 0)
            rows[i++] = constraints->rows[c];
    solver->stats->sweeps += FEM_DISPATCH(sim_pgs_solve)(
        &(sim_row_system){rows, count, constraints->responses,
                          .response_count = solver->body_count + 1},
        constraints->tolerance * (float)(SIM_IMPULSE_SHARE / SIM_HEAP_IMPULSE_SHARE),
        SIM_MIN_SWEEPS + SIM_ROW_VISITS / (4 * count + 1));
    for (size_t c = 0, i = 0; c < end; c++)
        if (constraints->caches[c].flex_compliance > 0)
            constraints->rows[c] = rows[i++];
    fem_pool_free(&pool);
}

static void solve_decoupled_row(sim_island_solver *solver, size_t c)
{
    solve_uncoupled(solver->constraints, c, c + 1);
}

void sim_sweep_all(sim_island_solver *solver)
{
    sim_rows_for_range(solver, solver->constraints->decoupled.first, solver->constraints->count,
                       solve_decoupled_row);
    sim_sweep_coupled(solver, false);
}

static double square_of(fem_float4 vector)
{
    return fem_float4_sum(vector * vector);
}

/* The regularisation of a pair may take only half of the violation that is allowed. Updates the
 * multipliers where it takes more; and if that has been tried, as in a press, lowers it too.
 * Returns whether there was any need. */
static bool tighten_regularisation(sim_contact_solver *constraints, sim_contact_pair *pair,
                                   bool tried)
{
    double violation = 0;
    for (size_t c = pair->first; c < pair->end; c++) {
        const sim_row *row = &constraints->rows[c];
        const sim_row_cache *cache = &constraints->caches[c];
        if (cache->flex_compliance == 0 || !sim_row_is_active(row))
            continue;
        violation = fem_max(violation, sqrt(square_of((row->compliance - cache->flex_compliance) *
                                                      (row->impulse - row->multiplier))) /
                                           cache->allowed_speed);
    }
    if (!(violation > 0.5))
        return false;
    for (size_t c = pair->first; c < pair->end; c++) {
        sim_row *row = &constraints->rows[c];
        row->multiplier += (1 - constraints->caches[c].flex_compliance / row->compliance) *
                           (row->impulse - row->multiplier);
    }
    if (tried)
        pair->carried *= 4 * violation;
    return true;
}

void sim_sweeps_begin(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    if (solver->flexible.count == 0 && !solver->settings->penalty.on) {
        sim_sweep_coupled(solver, false);
        return;
    }
    sim_rows_regularise(solver, true);
    sim_sweep_coupled(solver, false);
    for (int round = 0; round < MAX_ROUNDS && sim_rows_regularise(solver, false); round++)
        sim_sweep_coupled(solver, false);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        bool any = false;
        for (size_t p = 0; p < constraints->pair_count; p++)
            any |= tighten_regularisation(constraints, &constraints->pairs[p], round > 0);
        if (!any)
            return;
        if (round > 0)
            sim_rows_regularise(solver, true);
        sim_sweep_coupled(solver, false);
    }
}
