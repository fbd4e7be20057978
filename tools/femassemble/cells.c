#include "model.h"

#include "base/sets.h"

#include <string.h>

/* Up to this Poisson's ratio, volumetric locking is negligible. */
static const double LOCKING_POISSON = 1.0 / 3;

typedef struct {
    const fem_materials *materials;
    uint32_t *neighbours, *cells;
    uint8_t *sizes; /* tets in each cell, stored at its seed tet */
} grouping;

/* The tet across a face, if it is of the same material. */
static uint32_t same_material_neighbour(const grouping *work, uint32_t tet, uint32_t face)
{
    uint32_t other = work->neighbours[4 * tet + face];
    return other != FEM_NONE && fem_element_material(work->materials, other / 4) ==
                                    fem_element_material(work->materials, tet)
               ? other / 4
               : FEM_NONE;
}

/* Makes a cell of a tet and its unassigned neighbours, if they number at least `least`. */
static void try_cell(grouping *work, uint32_t tet, size_t least)
{
    uint32_t members[5] = {tet};
    uint8_t count = 1;
    for (uint32_t face = 0; face < 4; face++) {
        uint32_t other = same_material_neighbour(work, tet, face);
        if (other != FEM_NONE && work->cells[other] == FEM_NONE)
            members[count++] = other;
    }
    if (count < least)
        return;
    for (size_t i = 0; i < count; i++)
        work->cells[members[i]] = tet;
    work->sizes[tet] = count;
}

static void join_smallest(grouping *work, uint32_t tet)
{
    uint32_t best = tet;
    for (uint32_t face = 0; face < 4; face++) {
        uint32_t other = same_material_neighbour(work, tet, face);
        if (other != FEM_NONE && work->cells[other] != FEM_NONE &&
            (best == tet || work->sizes[work->cells[other]] < work->sizes[best]))
            best = work->cells[other];
    }
    work->cells[tet] = best;
    work->sizes[best]++;
}

/* The tets that would lock, largest first; free(items). */
static fem_indices rank_tets(const fem_materials *materials, const fem_mesh *mesh)
{
    uint64_t *keys = FEM_NEW(uint64_t, mesh->tet_count);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        double volume = fem_tet_volume(mesh->nodes, mesh->tets[t]);
        memcpy(&keys[t], &volume, sizeof volume); /* positive doubles sort as their bits do */
        keys[t] = ~keys[t];
    }
    fem_indices tets = {fem_order_by_key(keys, mesh->tet_count), 0, mesh->tet_count};
    for (size_t i = 0; i < mesh->tet_count; i++)
        if (fem_element_material(materials, tets.items[i])->poisson > LOCKING_POISSON)
            tets.items[tets.count++] = tets.items[i];
    free(keys);
    return tets;
}

void share_pressure(fem_materials *materials, const fem_mesh *mesh, fem_pool *pool)
{
    fem_indices tets = rank_tets(materials, mesh);
    if (tets.count > 0) {
        grouping work = {materials, fem_mesh_neighbours(mesh),
                         FEM_TAKE(pool, uint32_t, mesh->tet_count),
                         FEM_NEW(uint8_t, mesh->tet_count)};
        memset(work.cells, 0xff, mesh->tet_count * sizeof *work.cells);
        for (size_t least = 5; least >= 3; least--)
            for (size_t i = 0; i < tets.count; i++)
                if (work.cells[tets.items[i]] == FEM_NONE)
                    try_cell(&work, tets.items[i], least);
        for (size_t i = 0; i < tets.count; i++)
            if (work.cells[tets.items[i]] == FEM_NONE)
                join_smallest(&work, tets.items[i]);
        materials->pressure_cells = work.cells;
        materials->celled_count = mesh->tet_count;
        free(work.neighbours);
        free(work.sizes);
    }
    free(tets.items);
}
