#include "solvers/linearised.h"

#include "solvers/nodal.h"

#include <string.h>

/* A difference moves no node by more than this share of its piece. Less would drown in rounding. */
static const double PROBE_SHARE = 3e-3;

struct fem_linearised {
    fem_quad *start, *behind; /* by slot: the gradient at the origin, and at the probe behind it */
    fem_quad *probe;          /* by node */
};

static void evaluate_at(fem_island *island, const fem_solid *solid, fem_quad *probe, float share)
{
    for (size_t n = 0; n < solid->row_count; n++)
        probe[n] = fem_quad_add_scaled(solid->origin[n], share, solid->z[n] - solid->origin[n]);
    fem_nodal_evaluate(solid, probe, island->team, island->costs);
}

void fem_linearised_evaluate(fem_island *island)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_piece *piece = island->movers[island->solids.items[s]].piece;
        const fem_solid *solid = piece->solid;
        const fem_linearised *own = &island->linearised[s];
        fem_quad *slots = solid->elements.slot_gradients;
        for (size_t n = 0; n < solid->row_count; n++)
            own->probe[n] = solid->z[n] - solid->origin[n];
        double move = fem_nodal_largest(solid, own->probe), most = PROBE_SHARE * piece->reach;
        float share = (float)(most / fem_max(most, move));
        evaluate_at(island, solid, own->probe, -share);
        memcpy(own->behind, slots, solid->elements.slot_count * sizeof *slots);
        evaluate_at(island, solid, own->probe, share);
        for (size_t i = 0; i < solid->elements.slot_count; i++)
            slots[i] = fem_quad_add_scaled(own->start[i], 0.5F / share, slots[i] - own->behind[i]);
    }
}

fem_outcome fem_solve_linearised(fem_island *island)
{
    fem_pool pool = {0};
    island->linearised = FEM_TAKE(&pool, fem_linearised, island->solids.count);
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_solid *solid = fem_island_solid(island, s);
        size_t slots = solid->elements.slot_count;
        fem_linearised *own = &island->linearised[s];
        *own = (fem_linearised){FEM_TAKE(&pool, fem_quad, slots), FEM_TAKE(&pool, fem_quad, slots),
                                FEM_TAKE(&pool, fem_quad, solid->row_count)};
        fem_nodal_evaluate(solid, solid->origin, island->team, island->costs);
        memcpy(own->start, solid->elements.slot_gradients, slots * sizeof *own->start);
    }
    fem_outcome outcome = fem_solve_lbfgs(island);
    island->linearised = NULL;
    fem_pool_free(&pool);

    /* Plastic flow is committed where the last evaluation found it. */
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_solid *solid = fem_island_solid(island, s);
        if (solid->elements.plasticity.yielded)
            fem_nodal_evaluate(solid, solid->z, island->team, island->costs);
    }
    return outcome;
}
