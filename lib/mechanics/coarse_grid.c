#include "mechanics/coarse_grid.h"

#include "base/sets.h"

/* A point this near a grid plane, in cells, is on it: text files round their coordinates. */
static const double ON_PLANE = 1e-5;

/* The coarse matrix is factored during a run, at a cost that grows faster than its size. */
enum { MAX_OCCUPIED_CELLS = 700 };

/* The flat tets of a thin wall are far wider than their volume suggests. Without these bounds, its
 * coarse level would have more unknowns than the mesh. */
enum { CHEAP_CELLS = 160, TETS_TO_A_CELL = 64 };

fem_vec3 fem_coarse_grid_locate(const fem_coarse_grid *grid, fem_vec3 point, uint32_t cell[3])
{
    fem_vec3 across;
    for (int i = 0; i < 3; i++) {
        double along = (point.at[i] - grid->origin.at[i]) / grid->spacing;
        cell[i] = (uint32_t)fem_clamp(along + ON_PLANE, 0, grid->cells[i] - 1);
        along -= cell[i];
        across.at[i] = along < ON_PLANE ? 0 : along > 1 - ON_PLANE ? 1 : along;
    }
    return across;
}

/* Puts two zero bits between each two bits of a 16-bit number. */
static uint64_t spread(uint64_t bits)
{
    bits = (bits | bits << 16) & 0x0000ff0000ffU;
    bits = (bits | bits << 8) & 0x00f00f00f00fU;
    bits = (bits | bits << 4) & 0x0c30c30c30c3U;
    return (bits | bits << 2) & 0x249249249249U;
}

uint64_t fem_morton_code(const uint32_t cell[3])
{
    return spread(cell[0]) << 2 | spread(cell[1]) << 1 | spread(cell[2]);
}

static bool on_grid(const fem_mesh *mesh, fem_vec3 origin, double spacing)
{
    for (size_t n = 0; n < mesh->node_count; n++)
        for (int i = 0; i < 3; i++) {
            double along = (mesh->nodes[n].at[i] - origin.at[i]) / spacing;
            if (fabs(along - round(along)) > ON_PLANE)
                return false;
        }
    return true;
}

/* The side of the mesh's cubes if it is made of cubes, of five tets or six, so that no tet
 * straddles a coarse cell. Otherwise that of a cube which would hold five tets of the mean size. */
static double fine_spacing(const fem_mesh *mesh, fem_vec3 origin)
{
    if (mesh->cell_size > 0)
        return mesh->cell_size;
    double volume = 0;
    for (size_t t = 0; t < mesh->tet_count; t++)
        volume += fem_tet_volume(mesh->nodes, mesh->tets[t]);
    double mean = volume / (double)mesh->tet_count, of_six = cbrt(6 * mean);
    return on_grid(mesh, origin, of_six) ? of_six : cbrt(5 * mean);
}

static uint64_t key_at(const fem_coarse_grid *grid, fem_vec3 point)
{
    uint32_t cell[3];
    fem_coarse_grid_locate(grid, point, cell);
    return fem_morton_code(cell);
}

/* Sets the spacing and orders the tets by it. Returns how many cells hold a tet's centre. */
static size_t try_spacing(fem_coarse_grid *grid, const fem_mesh *mesh, fem_vec3 size,
                          double spacing, uint64_t *keys)
{
    grid->spacing = spacing;
    for (int i = 0; i < 3; i++)
        grid->cells[i] = (uint32_t)fem_max(ceil(size.at[i] / spacing - ON_PLANE), 1);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        fem_vec3 centre = {0};
        for (int corner = 0; corner < 4; corner++)
            centre = fem_add_scaled(centre, 0.25, mesh->nodes[mesh->tets[t][corner]]);
        keys[t] = key_at(grid, centre);
    }
    fem_free(grid->tet_order);
    grid->tet_order = fem_order_by_key(keys, mesh->tet_count);
    size_t occupied = 1;
    for (size_t i = 1; i < mesh->tet_count; i++)
        occupied += keys[grid->tet_order[i]] != keys[grid->tet_order[i - 1]];
    return occupied;
}

void fem_coarse_grid_put(fem_body *body, const fem_mesh *mesh)
{
    fem_aabb box = fem_aabb_of(mesh->nodes, mesh->node_count);
    fem_vec3 size = fem_aabb_size(box);
    fem_coarse_grid grid = {
        .origin = box.low, .node_count = mesh->node_count, .tet_count = mesh->tet_count};
    uint64_t *keys = FEM_NEW(uint64_t, FEM_MAX(mesh->node_count, mesh->tet_count));

    /* Fine cells to a coarse one: these keep a coarse solve cheaper than a pass over the tets. */
    double fine = fine_spacing(mesh, box.low);
    double ratio = mesh->tet_count < 3000 ? 2 : mesh->tet_count < 15000 ? 3 : 4;
    ratio = fem_max(ratio, ceil(fem_length(size) / fine / (FEM_MAX_COARSE_CELLS - 1)));
    size_t most = MAX_OCCUPIED_CELLS;
    if (mesh->cell_size == 0)
        most = FEM_MIN(most, FEM_MAX(CHEAP_CELLS, mesh->tet_count / TETS_TO_A_CELL));
    while (try_spacing(&grid, mesh, size, ratio * fine, keys) > most)
        ratio = ceil(1.1 * ratio);

    for (size_t n = 0; n < mesh->node_count; n++)
        keys[n] = key_at(&grid, mesh->nodes[n]);
    grid.node_order = fem_order_by_key(keys, mesh->node_count);
    fem_body_put(body, &fem_coarse_grid_chunk, &grid);
    fem_free(grid.node_order);
    fem_free(grid.tet_order);
    fem_free(keys);
}

static fem_status check_order(const char *what, const uint32_t *order, size_t count,
                              size_t expected, fem_error *err)
{
    FEM_TRY(fem_check_count(what, count, expected, err));
    FEM_TRY(fem_check_indices(what, order, count, count, false, err));
    bool *seen = FEM_NEW(bool, count);
    size_t i = 0;
    for (; i < count && !seen[order[i]]; i++)
        seen[order[i]] = true;
    fem_free(seen);
    return i < count ? fem_fail(err, FEM_BAD_INPUT, "%s: %u comes twice", what, order[i]) : FEM_OK;
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_coarse_grid *grid = view;
    for (int i = 0; i < 3; i++)
        if (!(grid->spacing > 0) || grid->cells[i] == 0 || grid->cells[i] > FEM_MAX_COARSE_CELLS)
            return fem_fail(err, FEM_BAD_INPUT, "a lattice cannot have %u cells of %g m",
                            grid->cells[i], grid->spacing);
    FEM_TRY(check_order("node order", grid->node_order, grid->node_count, body->node_count, err));
    return check_order("tet order", grid->tet_order, grid->tet_count, body->element_count, err);
}

static const fem_field FIELDS[] = {
    FEM_VALUE(fem_coarse_grid, "origin", origin, FEM_F64),
    FEM_VALUE(fem_coarse_grid, "spacing", spacing, FEM_F64),
    FEM_VALUE(fem_coarse_grid, "cells", cells, FEM_U32),
    FEM_ARRAY(fem_coarse_grid, "node_order", node_order, FEM_U32, node_count),
    FEM_ARRAY(fem_coarse_grid, "tet_order", tet_order, FEM_U32, tet_count),
};

const fem_chunk_type fem_coarse_grid_chunk = {FEM_LAYOUT("LATT", 1, fem_coarse_grid, FIELDS),
                                              "coarse lattice",
                                              "femassemble",
                                              {"MESH"},
                                              .check = check};
