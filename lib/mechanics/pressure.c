#include "mechanics/pressure.h"

static const uint32_t *listed_tet(const fem_mesh *mesh, const uint32_t *tets, uint32_t place)
{
    return mesh->tets[tets ? tets[place] : place];
}

static bool share_face(const uint32_t a[4], const uint32_t b[4])
{
    int shared = 0;
    for (int i = 0; i < 16; i++)
        shared += a[i / 4] == b[i % 4];
    return shared == 3;
}

fem_groups fem_pressure_groups(size_t *cell_count, const fem_mesh *mesh,
                               const fem_materials *materials, const uint32_t *tets, size_t count)
{
    uint64_t *keys = FEM_NEW(uint64_t, count);
    uint32_t *listed = FEM_NEW(uint32_t, count);
    size_t celled = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t tet = tets ? tets[i] : i;
        if (!mesh->edges && fem_pressure_modulus(materials, tet) > 0) {
            listed[celled] = i;
            keys[celled++] = materials->pressure_cells[tet];
        }
    }
    uint32_t *order = fem_order_by_key(keys, celled), *cells = fem_sets_new(celled);
    for (size_t i = 0, first = 0; i < celled; i++) {
        if (keys[order[i]] != keys[order[first]] || i - first == FEM_MAX_CELL_TETS)
            first = i;
        for (size_t j = first; j < i; j++)
            if (share_face(listed_tet(mesh, tets, listed[order[i]]),
                           listed_tet(mesh, tets, listed[order[j]])))
                fem_sets_join(cells, order[i], order[j]);
    }
    *cell_count = fem_sets_number(cells, celled);
    fem_groups groups = fem_groups_by_label(cells, celled, *cell_count);
    for (size_t i = 0; i < celled; i++)
        groups.members[i] = listed[groups.members[i]];
    fem_free(cells);
    fem_free(order);
    fem_free(listed);
    fem_free(keys);
    return groups;
}
