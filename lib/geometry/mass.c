#include "geometry/mass.h"

/* Sums the signed tets that join each triangle (a, b, c) to one point, taken as the origin:
 *
 *   V = det(a, b, c) / 6        integral of x = V s / 4,  where s = a + b + c
 *   integral of x x^T = V (a a^T + b b^T + c c^T + s s^T) / 20 */
fem_moments fem_triangles_moments(const fem_triangles *mesh)
{
    fem_vec3 origin = fem_aabb_centre(fem_aabb_of(mesh->positions, mesh->vertex_count)),
             first = {0};
    fem_mat3 second = {0};
    double volume = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        fem_mat3 corners;
        for (int c = 0; c < 3; c++)
            corners.row[c] = fem_sub(fem_triangle_corner(mesh, t, c), origin);
        double part = fem_mat_det(corners) / 6;
        fem_vec3 sum = fem_mat_apply_transposed(corners, fem_vec(1, 1, 1));
        fem_mat3 squares = fem_mat_mul(fem_mat_transpose(corners), corners);
        volume += part;
        first = fem_add_scaled(first, part / 4, sum);
        second = fem_mat_add_scaled(second, part / 20,
                                    fem_mat_add_scaled(squares, 1, fem_mat_outer(sum, sum)));
    }
    fem_vec3 centre = fem_scale(first, volume != 0 ? 1 / volume : 0);
    second = fem_mat_add_scaled(second, -volume, fem_mat_outer(centre, centre));
    return (fem_moments){volume, fem_add(origin, centre),
                         fem_mat_add_scaled(fem_mat_diagonal(fem_mat_trace(second)), -1, second)};
}
