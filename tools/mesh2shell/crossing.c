#include "crossing.h"

static const double TOUCH = 1e-12; /* contact tolerance, over a triangle's size */

plane plane_of(const fem_triangles *mesh, uint32_t triangle)
{
    fem_vec3 origin = fem_triangle_corner(mesh, triangle, 0);
    fem_vec3 side = fem_sub(fem_triangle_corner(mesh, triangle, 1), origin);
    fem_vec3 normal = fem_cross(side, fem_sub(fem_triangle_corner(mesh, triangle, 2), origin));
    return (plane){origin, normal, TOUCH * sqrt(fem_dot(normal, normal) * fem_dot(side, side))};
}

/* A mask of the edges of `from` that reach the plane of `to` and share no vertex with it. Bit i is
 * the edge from corner i to the next. */
static inline unsigned sides_reaching(double heights[3], const fem_triangles *mesh,
                                      const plane *level, uint32_t from, uint32_t to)
{
    const uint32_t *others = mesh->triangles[to];
    unsigned above = 0, below = 0, own = 0;
    for (int i = 0; i < 3; i++) {
        uint32_t v = mesh->triangles[from][i];
        heights[i] = fem_dot(fem_sub(mesh->positions[v], level->origin), level->normal);
        above |= (unsigned)(heights[i] > level->slack) << i;
        below |= (unsigned)(heights[i] < -level->slack) << i;
        own |= (unsigned)((v != others[0]) & (v != others[1]) & (v != others[2])) << i;
    }
    /* x * 9 / 2 rotates the low three bits, so that bit i holds corner i + 1. */
    return ((above ^ above * 9 / 2) | (below ^ below * 9 / 2)) & own & own * 9 / 2;
}

static bool pierces(const fem_triangles *mesh, const plane *level, uint32_t from, uint32_t to,
                    unsigned sides, const double heights[3])
{
    fem_vec3 ab = fem_sub(fem_triangle_corner(mesh, to, 1), level->origin);
    fem_vec3 ac = fem_sub(fem_triangle_corner(mesh, to, 2), level->origin);
    double whole = fem_dot(level->normal, level->normal);
    for (int i = 0; i < 3; i++) {
        if (!(sides >> i & 1))
            continue;
        int j = (i + 1) % 3;
        fem_vec3 start = fem_triangle_corner(mesh, from, i);
        fem_vec3 at = fem_add_scaled(fem_sub(start, level->origin),
                                     fem_clamp(heights[i] / (heights[i] - heights[j]), 0, 1),
                                     fem_sub(fem_triangle_corner(mesh, from, j), start));
        double u = fem_dot(fem_cross(at, ac), level->normal);
        double v = fem_dot(fem_cross(ab, at), level->normal);
        if (u >= -TOUCH * whole && v >= -TOUCH * whole && u + v <= (1 + TOUCH) * whole)
            return true;
    }
    return false;
}

/* Each must reach the other's plane, and then a side of one must pass through the other. */
bool triangles_cross(const fem_triangles *mesh, const plane *planes, uint32_t one, uint32_t other)
{
    double heights[3], other_heights[3];
    unsigned sides = sides_reaching(heights, mesh, planes + other, one, other);
    if (!sides)
        return false;
    unsigned other_sides = sides_reaching(other_heights, mesh, planes + one, other, one);
    return other_sides && (pierces(mesh, planes + other, one, other, sides, heights) ||
                           pierces(mesh, planes + one, other, one, other_sides, other_heights));
}
