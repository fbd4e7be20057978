#include "constraint/sweeps.h"

#include "constraint/active_set.h"
#include "constraint/rows.h"

#include <string.h>

/* The budget of row visits in a solve, and bounds on its sweeps. A few contacts can afford to
 * converge between very unequal masses; a heap relies on its warm start. */
enum { ROW_VISITS = 50000, MIN_SWEEPS = 12, MAX_SWEEPS = 400 };
enum { MAX_ROUNDS = 4, MAX_DIRECT_STEPS = 4, SWEEPS_PER_STEP = 3 };

/* Returns whether the rows converged within that many sweeps. */
static bool sweep_rows(sim_island_solver *solver, size_t max_sweeps)
{
    sim_contact_solver *constraints = solver->constraints;
    size_t sweeps = FEM_DISPATCH(sim_pgs_solve)(constraints->rows, constraints->coupled_count,
                                                constraints->responses, solver->body_count + 1,
                                                constraints->tolerance, max_sweeps);
    solver->stats->sweeps += sweeps;
    return sweeps < max_sweeps;
}

void sim_sweep_unbatched(sim_island_solver *solver, size_t effort_divisor)
{
    sim_contact_solver *constraints = solver->constraints;
    FEM_DISPATCH(sim_pgs_solve)
    (constraints->rows + constraints->coupled_count,
     constraints->decoupled.first - constraints->coupled_count, constraints->responses, 0, 0, 1);
    for (int step = 0; step < MAX_DIRECT_STEPS && constraints->direct; step++) {
        if (sweep_rows(solver, SWEEPS_PER_STEP))
            return;
        solver->stats->active_set_steps++;
        sim_active_set_step(constraints->rows, constraints->coupled_count, constraints->responses,
                            solver->body_count);
    }
    size_t sweeps = FEM_MAX(ROW_VISITS / constraints->count, MIN_SWEEPS);
    sweeps = FEM_MIN(sweeps, MAX_SWEEPS) / effort_divisor;
    solver->stats->pgs_unconverged += !sweep_rows(solver, FEM_MAX(sweeps, SWEEPS_PER_STEP));
}

static void solve_decoupled_row(sim_island_solver *solver, size_t c)
{
    FEM_DISPATCH(sim_pgs_solve)(solver->constraints->rows + c, 1, NULL, 0, 0, 1);
}

void sim_sweep_all(sim_island_solver *solver, size_t effort_divisor)
{
    sim_rows_for_range(solver, solver->constraints->decoupled.first, solver->constraints->count,
                       solve_decoupled_row);
    sim_sweep_unbatched(solver, effort_divisor);
}

bool sim_rows_violated(const sim_island_solver *solver, bool added_only)
{
    const sim_contact_solver *constraints = solver->constraints;
    for (size_t c = 0; c < constraints->count; c++) {
        const sim_row *row = &constraints->rows[c];
        const sim_row_cache *cache = &constraints->caches[c];
        fem_float4 violation = (row->compliance - (added_only ? cache->flex_compliance : 0)) *
                               (row->impulse - row->multiplier);
        if (sim_row_is_active(row) &&
            fem_float4_sum(violation * violation) > cache->allowed_speed * cache->allowed_speed)
            return true;
    }
    return false;
}

void sim_sweep_augmented(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    sim_sweep_all(solver, solver->flexible.count ? 2 : 1);
    for (int round = 0; round < MAX_ROUNDS && sim_rows_violated(solver, true); round++) {
        for (size_t c = 0; c < constraints->count; c++) {
            sim_row *row = &constraints->rows[c];
            if (row->compliance > 0)
                row->multiplier += (1 - constraints->caches[c].flex_compliance / row->compliance) *
                                   (row->impulse - row->multiplier);
        }
        sim_sweep_all(solver, 4);
    }
}

/* Removing an overlap may give all pieces this many times its bias velocity. */
static const double BIAS_FACTOR = 2;

/* A gain below the island's kinetic energy at this speed is tolerated [m/s]. */
static const double TOLERATED_SPEED = 0.01;

enum { RESTART_ROUNDS = 40, PLAIN_SWEEPS = 2 };

static bool adds_energy(const sim_island_solver *solver)
{
    const sim_contact_solver *constraints = solver->constraints;
    double work = 0, speed = TOLERATED_SPEED, mass = 0;
    for (size_t c = 0; c < constraints->count; c++) {
        const sim_row *row = &constraints->rows[c];
        const sim_row_cache *cache = &constraints->caches[c];
        fem_float4 mean = cache->rigid + 0.5F * sim_row_response(row, constraints->responses);
        work += fem_float4_sum(row->impulse * mean);
        speed =
            fem_max(speed, BIAS_FACTOR * (row->limit > 0 ? fem_length(fem_from_float4(cache->bias))
                                                         : -cache->bias[0]));
    }
    for (size_t m = 0; m < solver->body_count; m++)
        mass += solver->bodies[m].piece->mass;
    return work > mass * speed * speed / 2;
}

/* Accelerated Gauss-Seidel can diverge when rigid contacts are redundant. If the impulses would add
 * energy, this finds them again with plain sweeps. */
static void restart(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    /* Springs give back the energy that they took. */
    if (solver->flexible.count > 0 || solver->settings->penalty.on || !adds_energy(solver))
        return;
    solver->stats->pgs_restarts++;
    size_t slots = solver->body_count + 1;
    memset(constraints->responses, 0, slots * sizeof *constraints->responses);
    for (size_t c = 0; c < constraints->count; c++)
        constraints->rows[c].impulse = constraints->rows[c].multiplier = fem_float4_all(0);
    for (int round = 0; round < RESTART_ROUNDS; round++)
        solver->stats->sweeps += FEM_DISPATCH(sim_pgs_solve)(
            constraints->rows, constraints->count, constraints->responses, slots, 0, PLAIN_SWEEPS);
}

void sim_sweeps_begin(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    sim_rows_regularise(constraints, true);
    for (int round = 0; round < MAX_ROUNDS && solver->flexible.count > 0; round++) {
        sim_sweep_all(solver, 8);
        if (!sim_rows_regularise(constraints, false))
            break;
    }
    sim_sweep_augmented(solver);
    restart(solver);
}
