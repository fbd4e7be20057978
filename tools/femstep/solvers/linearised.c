#include "solvers/linearised.h"

#include "contact/coupling.h"
#include "solvers/nodal.h"

#include <string.h>

/* A difference moves no node by more than this share of its piece. Less would drown in rounding. */
static const double PROBE_SHARE = 3e-3;

/* An answer that the true forces resist this many times more than expected has made energy. */
static const double MOST_SURPRISE = 3;

struct fem_linearised {
    fem_float4 *start,
        *behind;               /* by slot: the gradient at the origin, and at the probe behind it */
    fem_float4 *probe, *guess; /* by node */
    double expected;           /* the resistance at the last evaluation */
};

static void evaluate_at(fem_island *island, const fem_solid *solid, fem_float4 *probe, float share)
{
    for (size_t n = 0; n < solid->row_count; n++)
        probe[n] = fem_float4_add_scaled(solid->origin[n], share, solid->z[n] - solid->origin[n]);
    fem_nodal_evaluate(solid, probe, island->team, island->costs);
}

/* How much inertia and the forces in the slots have risen along the move, times that move [J]. */
static double resistance(const fem_solid *solid, const fem_linearised *own)
{
    const fem_elements *elements = &solid->elements;
    double work = 0;
    for (size_t n = 0; n < solid->row_count; n++) {
        fem_float4 move = solid->z[n] - solid->origin[n];
        work += solid->inertia * solid->masses[n] * fem_float4_sum(move * move);
    }
    for (size_t i = 0; i < elements->slot_count; i++) {
        size_t n = elements->slot_nodes[i];
        work += fem_float4_sum((solid->z[n] - solid->origin[n]) *
                               (elements->slot_gradients[i] - own->start[i]));
    }
    return work;
}

void fem_linearised_evaluate(fem_island *island)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_piece *piece = island->movers[island->solids.items[s]].piece;
        const fem_solid *solid = piece->solid;
        fem_linearised *own = &island->linearised[s];
        fem_float4 *slots = solid->elements.slot_gradients;
        if (own->expected < 0) { /* it buckles: this ends the search */
            slots[0] = fem_float4_all(NAN);
            continue;
        }
        for (size_t n = 0; n < solid->row_count; n++)
            own->probe[n] = solid->z[n] - solid->origin[n];
        double move = fem_nodal_largest(solid, own->probe), most = PROBE_SHARE * piece->reach;
        float share = (float)(most / fem_max(most, move));
        evaluate_at(island, solid, own->probe, -share);
        memcpy(own->behind, slots, solid->elements.slot_count * sizeof *slots);
        evaluate_at(island, solid, own->probe, share);
        for (size_t i = 0; i < solid->elements.slot_count; i++)
            slots[i] =
                fem_float4_add_scaled(own->start[i], 0.5F / share, slots[i] - own->behind[i]);
        own->expected = resistance(solid, own);
    }
}

static fem_linearised linearise(fem_island *island, const fem_solid *solid, fem_pool *pool)
{
    size_t slots = solid->elements.slot_count, rows = solid->row_count;
    fem_nodal_evaluate(solid, solid->origin, island->team, island->costs);
    return (fem_linearised){
        fem_pool_adopt(pool, fem_copy(solid->elements.slot_gradients, slots, sizeof(fem_float4))),
        FEM_TAKE(pool, fem_float4, slots), FEM_TAKE(pool, fem_float4, rows),
        .guess = fem_pool_adopt(pool, fem_copy(solid->z, rows, sizeof(fem_float4)))};
}

/* It takes the true forces at the answer, which also finds where the solids flow. */
static bool is_tame(fem_island *island)
{
    bool tame = true;
    fem_linearised_evaluate(island);
    for (size_t s = 0; s < island->solids.count && tame; s++) {
        const fem_solid *solid = fem_island_solid(island, s);
        const fem_linearised *own = &island->linearised[s];
        fem_nodal_evaluate(solid, solid->z, island->team, island->costs);
        tame = own->expected >= 0 && resistance(solid, own) <= MOST_SURPRISE * own->expected;
    }
    return tame;
}

fem_outcome fem_solve_linearised(fem_island *island)
{
    fem_pool pool = {0};
    island->linearised = FEM_TAKE(&pool, fem_linearised, island->solids.count);
    for (size_t s = 0; s < island->solids.count; s++)
        island->linearised[s] = linearise(island, fem_island_solid(island, s), &pool);
    fem_outcome outcome = fem_solve_lbfgs(island);
    bool kept = (outcome.converged || island->settings->iterations > 0) && is_tame(island);
    for (size_t s = 0; s < island->solids.count && !kept; s++) {
        const fem_solid *solid = fem_island_solid(island, s);
        memcpy(solid->z, island->linearised[s].guess, solid->row_count * sizeof *solid->z);
    }
    island->linearised = NULL;
    fem_pool_free(&pool);
    if (kept)
        return outcome;
    if (island->coupling)
        fem_coupling_respond(island);
    return fem_solve_lbfgs(island);
}
