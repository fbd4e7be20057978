#include "patterns/label_grid.h"

#include "base/map.h"

label_grid label_grid_new(const mark_target *target, fem_vec3 low, fem_vec3 sides,
                          const size_t counts[3])
{
    label_grid grid = {.counts = {counts[0], counts[1], counts[2]}};
    fem_vec3 centre = fem_aabb_centre(target->box);
    for (int i = 0; i < 3; i++) {
        grid.planes[i] = FEM_NEW(double, counts[i] + 1);
        for (size_t p = 1; p < counts[i]; p++)
            grid.planes[i][p] = low.at[i] + (double)p * sides.at[i];
        grid.planes[i][0] = centre.at[i] - target->reach;
        grid.planes[i][counts[i]] = centre.at[i] + WALL_ASYMMETRY * target->reach;
    }
    grid.labels = FEM_NEW(uint32_t, label_grid_size(&grid));
    return grid;
}

void label_grid_free(label_grid *grid)
{
    for (int i = 0; i < 3; i++)
        free(grid->planes[i]);
    free(grid->labels);
}

static uint32_t point_at(fem_complex *walls, fem_map *known, const label_grid *grid,
                         const size_t at[3])
{
    uint32_t *number = fem_map_at(known, (uint64_t)at[0] << 42 | (uint64_t)at[1] << 21 | at[2]);
    if (*number == FEM_NONE) {
        fem_vec3 point =
            fem_vec(grid->planes[0][at[0]], grid->planes[1][at[1]], grid->planes[2][at[2]]);
        *number = fem_complex_add_point(walls, grid->place ? grid->place(grid, at, point) : point);
    }
    return *number;
}

void label_grid_add_walls(fem_complex *walls, const label_grid *grid)
{
    fem_map known = {0};
    for (size_t i = 0; i < 3 * label_grid_size(grid); i++) {
        size_t at[3], axis = i % 3;
        label_grid_locate(at, grid, i / 3);
        if (++at[axis] == grid->counts[axis])
            continue;
        uint32_t behind = grid->labels[i / 3], front = grid->labels[label_grid_index(grid, at)];
        uint32_t corners[4];
        for (int c = 0; c < 4 && behind != front; c++) {
            size_t corner[3] = {at[0], at[1], at[2]};
            corner[(axis + 1) % 3] += c == 1 || c == 2;
            corner[(axis + 2) % 3] += c >= 2;
            corners[c] = point_at(walls, &known, grid, corner);
        }
        if (behind != front)
            add_wall_quad(walls, corners, behind, front);
    }
    fem_map_free(&known);
}
