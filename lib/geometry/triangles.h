/* Indexed triangle meshes, and measures of one triangle. */
#ifndef FEM_GEOMETRY_TRIANGLES_H
#define FEM_GEOMETRY_TRIANGLES_H

#include "base/memory.h"
#include "base/vec.h"

typedef struct {
    size_t vertex_count;
    fem_vec3 *positions;
    size_t triangle_count;
    uint32_t (*triangles)[3];
} fem_triangles;

/* A view of anything with the same four members, such as a fem_surface or a fem_collision_mesh. */
#define FEM_TRIANGLES_OF(s)                                                                        \
    ((fem_triangles){(s).vertex_count, (s).positions, (s).triangle_count, (s).triangles})

/* For meshes that own their arrays. */
fem_triangles fem_triangles_copy(const fem_triangles *mesh);
void fem_triangles_free(fem_triangles *mesh);
void fem_triangles_drop_unused(fem_triangles *mesh);

static inline fem_vec3 fem_triangle_corner(const fem_triangles *mesh, size_t triangle, int corner)
{
    return mesh->positions[mesh->triangles[triangle][corner]];
}

static inline void fem_triangle_set(uint32_t triangle[3], uint32_t a, uint32_t b, uint32_t c)
{
    triangle[0] = a;
    triangle[1] = b;
    triangle[2] = c;
}

static inline void fem_triangle_flip(uint32_t triangle[3])
{
    fem_triangle_set(triangle, triangle[0], triangle[2], triangle[1]);
}

static inline fem_vec3 fem_triangle_centre(const fem_triangles *mesh, size_t t)
{
    fem_vec3 sum = fem_add(fem_triangle_corner(mesh, t, 0), fem_triangle_corner(mesh, t, 1));
    return fem_scale(fem_add(sum, fem_triangle_corner(mesh, t, 2)), 1.0 / 3);
}

/* The normal times the area. */
static inline fem_vec3 fem_triangle_area(const fem_triangles *mesh, size_t triangle)
{
    fem_vec3 a = fem_triangle_corner(mesh, triangle, 0);
    return fem_scale(fem_cross(fem_sub(fem_triangle_corner(mesh, triangle, 1), a),
                               fem_sub(fem_triangle_corner(mesh, triangle, 2), a)),
                     0.5);
}

static inline fem_aabb fem_triangle_aabb(const fem_triangles *mesh, size_t triangle)
{
    fem_aabb box = fem_aabb_empty();
    for (int corner = 0; corner < 3; corner++)
        box = fem_aabb_include(box, fem_triangle_corner(mesh, triangle, corner));
    return box;
}

double fem_triangles_area(const fem_triangles *mesh);

/* The signed volume of a closed mesh. */
double fem_triangles_volume(const fem_triangles *mesh);

/* Half-edge 3 t + i runs from corner i of triangle t to the next. For each, the next one on the
 * same edge, in a ring: itself on a boundary, its twin on a manifold edge. fem_free() it. */
uint32_t *fem_triangles_edge_rings(const fem_triangles *mesh);

/* Whether every edge has exactly two half-edges, which run opposite ways. */
bool fem_triangles_closed(const fem_triangles *mesh);

/* 4 sqrt(3) area / (sum of squared edges): 1 if it is equilateral, and 0 if it is degenerate. */
static inline double fem_triangle_quality(fem_vec3 a, fem_vec3 b, fem_vec3 c)
{
    fem_vec3 ab = fem_sub(b, a), bc = fem_sub(c, b), ca = fem_sub(a, c);
    double squares = fem_dot(ab, ab) + fem_dot(bc, bc) + fem_dot(ca, ca);
    return squares > 0 ? sqrt(12) * fem_length(fem_cross(ab, bc)) / squares : 0;
}

/* The point of the triangle a, b, c that is nearest to `point`. The triangle may be degenerate. */
fem_vec3 fem_triangle_closest(fem_vec3 a, fem_vec3 b, fem_vec3 c, fem_vec3 point);

/* The same for triangle t of a mesh. */
static inline fem_vec3 fem_triangles_closest(const fem_triangles *mesh, size_t t, fem_vec3 point)
{
    return fem_triangle_closest(fem_triangle_corner(mesh, t, 0), fem_triangle_corner(mesh, t, 1),
                                fem_triangle_corner(mesh, t, 2), point);
}

#endif
