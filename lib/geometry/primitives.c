#include "geometry/primitives.h"

#include "geometry/half_edge.h"
#include "geometry/weld.h"

/* Point i, j of a triangular grid over one eighth of the unit sphere. */
static fem_vec3 octant_point(unsigned octant, int i, int j, int steps)
{
    const int counts[3] = {i, j, steps - i - j};
    fem_vec3 p;
    for (int axis = 0; axis < 3; axis++) /* the sine spaces the points evenly along the borders */
        p.at[axis] = (octant >> axis & 1 ? -1 : 1) * sin(FEM_PI / 2 * counts[axis] / steps);
    return fem_unit(p);
}

/* Adds a triangle of a convex shape round the origin, facing out. */
static void add_outward(fem_builder *out, fem_vec3 a, fem_vec3 b, fem_vec3 c)
{
    uint32_t first = (uint32_t)out->positions.count;
    bool outward = fem_dot(a, fem_cross(b, c)) > 0;
    FEM_PUSH(out->positions, a);
    FEM_PUSH(out->positions, outward ? b : c);
    FEM_PUSH(out->positions, outward ? c : b);
    fem_builder_add(out, first, first + 1, first + 2);
}

static fem_triangles finish(fem_builder *out, fem_vec3 half_size)
{
    fem_triangles apart = fem_builder_mesh(out), mesh = fem_triangles_weld(&apart, 0);
    fem_builder_free(out);
    for (size_t v = 0; v < mesh.vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            mesh.positions[v].at[axis] *= half_size.at[axis];
    return mesh;
}

fem_triangles fem_sphere_mesh(double radius, int steps)
{
    fem_builder out = {0};
    for (unsigned o = 0; o < 8; o++)
        for (int i = 0; i < steps; i++)
            for (int j = 0; i + j < steps; j++) {
                fem_vec3 a = octant_point(o, i + 1, j, steps), b = octant_point(o, i, j + 1, steps);
                add_outward(&out, octant_point(o, i, j, steps), a, b);
                if (i + j + 1 < steps)
                    add_outward(&out, octant_point(o, i + 1, j + 1, steps), a, b);
            }
    return finish(&out, fem_vec(radius, radius, radius));
}

fem_triangles fem_box_mesh(fem_vec3 size)
{
    fem_builder out = {0};
    for (int face = 0; face < 6; face++) {
        fem_vec3 corners[4];
        for (int c = 0; c < 4; c++) {
            corners[c].at[face / 2] = face % 2 ? 1 : -1;
            corners[c].at[(face / 2 + 1) % 3] = c & 1 ? 1 : -1;
            corners[c].at[(face / 2 + 2) % 3] = c & 2 ? 1 : -1;
        }
        add_outward(&out, corners[0], corners[1], corners[3]);
        add_outward(&out, corners[0], corners[3], corners[2]);
    }
    return finish(&out, fem_scale(size, 0.5));
}
