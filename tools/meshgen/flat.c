/* Shapes made of square grids. */
#include "shape.h"

static face_corner grid_corner(fem_vec3 centre, fem_vec3 right, fem_vec3 up, size_t i, size_t j,
                               size_t res)
{
    /* Counted from the middle, so that two grids agree to the bit on the edge that they share. */
    double n = (double)res, s = (2 * (double)i - n) / (2 * n), t = (2 * (double)j - n) / (2 * n);
    return (face_corner){fem_add_scaled(fem_add_scaled(centre, s, right), t, up),
                         fem_cross(right, up), s + 0.5, t + 0.5};
}

static void add_grid(faces *out, fem_vec3 centre, fem_vec3 right, fem_vec3 up, size_t res)
{
    for (size_t j = 0; j < res; j++)
        for (size_t i = 0; i < res; i++)
            add_quad(out, grid_corner(centre, right, up, i, j, res),
                     grid_corner(centre, right, up, i + 1, j, res),
                     grid_corner(centre, right, up, i + 1, j + 1, res),
                     grid_corner(centre, right, up, i, j + 1, res));
}

void make_box(faces *out, const dimensions *d)
{
    for (int side = 0; side < 6; side++) {
        fem_vec3 normal = {0};
        normal.at[side / 2] = side % 2 ? 1 : -1;
        fem_vec3 up = fem_vec(0, normal.y == 0, -normal.y);
        add_grid(out, fem_scale(normal, 0.5), fem_cross(up, normal), up, d->res);
    }
}

void make_sheet(faces *out, const dimensions *d)
{
    add_grid(out, fem_vec(0, 0, 0), fem_vec(1, 0, 0), fem_vec(0, 0, -1), d->res);
}
