#include "geometry/weld.h"

#include "base/random.h"

#include <string.h>

/* Cells this many tolerances wide let most points search just one. */
static const double CELL_TOLERANCES = 16;

/* An open hash table of the first point of each place, by grid cell. */
typedef struct {
    const fem_vec3 *points;
    double tolerance;
    uint32_t *slots; /* a point plus 1 */
    size_t mask;
} place_table;

static fem_vec3 cell_of(const place_table *table, fem_vec3 point, double shift)
{
    double width = CELL_TOLERANCES * table->tolerance;
    for (int i = 0; width > 0 && i < 3; i++)
        point.at[i] = floor((point.at[i] + shift) / width + 0.5);
    return point;
}

static size_t first_slot(const place_table *table, fem_vec3 cell)
{
    uint64_t hash = 0;
    for (int i = 0; i < 3; i++) {
        double value = cell.at[i] + 0.0; /* turns -0 into 0 */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = fem_mix(hash ^ bits);
    }
    return hash & table->mask;
}

static uint32_t find_in_cell(const place_table *table, fem_vec3 cell, fem_vec3 point)
{
    for (size_t s = first_slot(table, cell); table->slots[s]; s = (s + 1) & table->mask) {
        fem_vec3 gap = fem_sub(table->points[table->slots[s] - 1], point);
        if (fem_max(fabs(gap.x), fem_max(fabs(gap.y), fabs(gap.z))) <= table->tolerance)
            return table->slots[s] - 1;
    }
    return FEM_NONE;
}

static uint32_t find(const place_table *table, fem_vec3 point)
{
    fem_vec3 low = cell_of(table, point, -table->tolerance);
    fem_vec3 high = cell_of(table, point, table->tolerance);
    uint32_t found = FEM_NONE;
    for (int corner = 0; corner < 8 && found == FEM_NONE; corner++) {
        fem_vec3 cell = low;
        bool distinct = true;
        for (int i = 0; i < 3; i++)
            if (corner >> i & 1) {
                distinct = distinct && high.at[i] != low.at[i];
                cell.at[i] = high.at[i];
            }
        if (distinct)
            found = find_in_cell(table, cell, point);
    }
    return found;
}

uint32_t *fem_weld(const fem_vec3 *points, size_t count, double tolerance, size_t *place_count)
{
    size_t size = 2;
    while (size < 2 * count)
        size *= 2;
    place_table table = {points, tolerance, FEM_NEW(uint32_t, size), size - 1};
    uint32_t *places = FEM_NEW(uint32_t, count), used = 0;
    for (uint32_t p = 0; p < count; p++) {
        uint32_t earlier = find(&table, points[p]);
        if (earlier != FEM_NONE) {
            places[p] = places[earlier];
            continue;
        }
        size_t slot = first_slot(&table, cell_of(&table, points[p], 0));
        while (table.slots[slot])
            slot = (slot + 1) & table.mask;
        table.slots[slot] = p + 1;
        places[p] = used++;
    }
    fem_free(table.slots);
    *place_count = used;
    return places;
}

fem_triangles fem_triangles_weld(const fem_triangles *mesh, double tolerance)
{
    fem_triangles welded = fem_triangles_copy(mesh);
    uint32_t *places =
        fem_weld(mesh->positions, mesh->vertex_count, tolerance, &welded.vertex_count);
    for (size_t v = mesh->vertex_count; v-- > 0;)
        welded.positions[places[v]] = mesh->positions[v];
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        welded.triangles[i / 3][i % 3] = places[mesh->triangles[i / 3][i % 3]];
    fem_free(places);
    return welded;
}

bool fem_triangles_have_border(const fem_triangles *mesh)
{
    fem_triangles joined = fem_triangles_weld(mesh, 0);
    uint32_t *rings = fem_triangles_edge_rings(&joined);
    bool found = false;
    for (size_t side = 0; side < 3 * joined.triangle_count; side++)
        found |= rings[side] == side;
    fem_free(rings);
    fem_triangles_free(&joined);
    return found;
}
