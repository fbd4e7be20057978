#include "solvers/operations.h"

#include "solvers/nodal.h"

void fem_count_gradient(const fem_island *island, bool with_forces)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_solid *solid = fem_island_solid(island, s);
        size_t tets = with_forces ? solid->elements.tet_count : 0;
        island->costs->operations +=
            (double)(tets * FEM_COST_FORCES + solid->row_count * FEM_COST_GRADIENT);
    }
}

void fem_count_search(const fem_island *island, size_t history)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_solid *solid = fem_island_solid(island, s);
        size_t each = FEM_COST_PRECONDITIONER + (4 + 4 * history) * FEM_COST_VECTOR;
        island->costs->operations +=
            (double)(solid->row_count * each + 4 * solid->coarse.skyline.value_count);
    }
}

void fem_count_factorings(const fem_island *island)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_mover *mover = &island->movers[island->solids.items[s]];
        const fem_skyline *skyline = &mover->piece->solid->coarse.skyline;
        island->costs->factorings += mover->factored;
        for (size_t a = 0; a < skyline->size && mover->factored; a++)
            island->costs->operations += 3 * pow(3.0 * (double)(a + 1 - skyline->rows[a].first), 2);
    }
}
