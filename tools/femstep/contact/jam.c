#include "contact/jam.h"

#include <string.h>

/* Pushing out an overlap may give all pieces this many times the speed that it asks for. */
static const double LEVERAGE = 2;

/* A gain of less than the island's energy at this speed is no harm [m/s]. */
static const double HARMLESS = 0.01;

enum { ROUNDS = 40, PLAIN_SWEEPS = 2 };

static bool adds_energy(const fem_island *island)
{
    const fem_coupling *coupling = island->coupling;
    double work = 0, speed = HARMLESS, mass = 0;
    for (size_t c = 0; c < coupling->count; c++) {
        const fem_row *row = &coupling->rows[c];
        const fem_link *link = &coupling->links[c];
        fem_float4 mean = link->rigid + 0.5F * fem_row_response(row, coupling->responses);
        work += fem_float4_sum(row->impulse * mean);
        speed = fem_max(speed, LEVERAGE * (row->limit > 0 ? fem_length(fem_from_float4(link->bias))
                                                          : -link->bias[0]));
    }
    for (size_t m = 0; m < island->mover_count; m++)
        mass += island->movers[m].piece->mass;
    return work > mass * speed * speed / 2;
}

void fem_jam_check(fem_island *island)
{
    fem_coupling *coupling = island->coupling;
    /* Springs give back the energy that they took. */
    if (island->solids.count > 0 || island->settings->penalty.on || !adds_energy(island))
        return;
    size_t slots = island->mover_count + 1;
    memset(coupling->responses, 0, slots * sizeof *coupling->responses);
    for (size_t c = 0; c < coupling->count; c++)
        coupling->rows[c].impulse = coupling->rows[c].anchor = fem_float4_all(0);
    for (int round = 0; round < ROUNDS; round++)
        island->costs->sweeps += FEM_DISPATCH(fem_impulses_solve)(
            coupling->rows, coupling->count, coupling->responses, slots, 0, PLAIN_SWEEPS);
}
