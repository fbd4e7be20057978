#include "constraint/pgs_restart.h"

#include <string.h>

/* Pushing out an overlap may give all pieces this many times the speed that it asks for. */
static const double LEVERAGE = 2;

/* A gain of less than the island's energy at this speed is no harm [m/s]. */
static const double HARMLESS = 0.01;

enum { ROUNDS = 40, PLAIN_SWEEPS = 2 };

static bool adds_energy(const sim_island_solver *solver)
{
    const sim_contact_solver *constraints = solver->constraints;
    double work = 0, speed = HARMLESS, mass = 0;
    for (size_t c = 0; c < constraints->count; c++) {
        const sim_row *row = &constraints->rows[c];
        const sim_row_cache *cache = &constraints->caches[c];
        fem_float4 mean = cache->rigid + 0.5F * sim_row_response(row, constraints->responses);
        work += fem_float4_sum(row->impulse * mean);
        speed = fem_max(speed, LEVERAGE * (row->limit > 0 ? fem_length(fem_from_float4(cache->bias))
                                                          : -cache->bias[0]));
    }
    for (size_t m = 0; m < solver->body_count; m++)
        mass += solver->bodies[m].piece->mass;
    return work > mass * speed * speed / 2;
}

void sim_pgs_restart(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    /* Springs give back the energy that they took. */
    if (solver->flexes.count > 0 || solver->settings->penalty.on || !adds_energy(solver))
        return;
    solver->stats->pgs_restarts++;
    size_t slots = solver->body_count + 1;
    memset(constraints->responses, 0, slots * sizeof *constraints->responses);
    for (size_t c = 0; c < constraints->count; c++)
        constraints->rows[c].impulse = constraints->rows[c].multiplier = fem_float4_all(0);
    for (int round = 0; round < ROUNDS; round++)
        solver->stats->sweeps += FEM_DISPATCH(sim_pgs_solve)(
            constraints->rows, constraints->count, constraints->responses, slots, 0, PLAIN_SWEEPS);
}
