#include "shape.h"

void add_quad(faces *out, face_corner a, face_corner b, face_corner c, face_corner d)
{
    const face_corner ring[] = {a, b, c, d, a};
    face f = {0};
    for (int i = 0; i < 4; i++)
        if (fem_distance(ring[i].position, ring[i + 1].position) > 0)
            f.corners[f.count++] = ring[i];
    if (f.count >= 3)
        FEM_PUSH(*out, f);
}

fem_aabb faces_bounds(const faces *shape)
{
    fem_aabb bounds = fem_aabb_empty();
    for (size_t f = 0; f < shape->count; f++)
        for (size_t i = 0; i < shape->items[f].count; i++)
            bounds = fem_aabb_include(bounds, shape->items[f].corners[i].position);
    return bounds;
}

void faces_stretch(faces *shape, fem_vec3 factors)
{
    for (size_t f = 0; f < shape->count; f++)
        for (size_t i = 0; i < shape->items[f].count; i++) {
            face_corner *c = &shape->items[f].corners[i];
            for (int axis = 0; axis < 3; axis++) {
                c->position.at[axis] *= factors.at[axis];
                c->normal.at[axis] /= factors.at[axis];
            }
            c->normal = fem_unit(c->normal);
        }
}
