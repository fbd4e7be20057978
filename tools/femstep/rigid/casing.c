#include "rigid/casing.h"

#include "base/rotation.h"

/* The box of a flat piece is at least this share of its length thick. */
static const double THINNEST = 0.02;

/* The rows of `axes` are the box's. */
static fem_casing fit_along(const fem_vec3 *points, size_t count, fem_mat3 axes)
{
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < count; i++)
        box = fem_aabb_include(box, fem_mat_apply(axes, points[i]));
    fem_vec3 half = fem_scale(fem_sub(box.high, box.low), 0.5);
    fem_casing casing = {fem_mat_transpose(axes),
                         .centre = fem_mat_apply_transposed(axes, fem_add(box.low, half))};
    for (int i = 0; i < 3; i++)
        casing.half_size.at[i] = fem_max(half.at[i], THINNEST * fem_length(half));
    return casing;
}

static double bulk(const fem_casing *casing)
{
    return casing->half_size.x * casing->half_size.y * casing->half_size.z;
}

fem_casing fem_casing_fit(const fem_vec3 *points, size_t count, fem_mat3 moment)
{
    fem_mat3 axes;
    fem_mat_eigen(moment, &axes);
    axes.row[2] = fem_cross(axes.row[0], axes.row[1]);
    fem_casing principal = fit_along(points, count, axes),
               plain = fit_along(points, count, fem_mat_identity());
    return bulk(&plain) < bulk(&principal) ? plain : principal;
}

fem_collider *fem_casing_collider(const fem_casing *casing)
{
    static const uint32_t triangles[12][3] = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6},
                                              {0, 1, 5}, {0, 5, 4}, {2, 6, 7}, {2, 7, 3},
                                              {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
    fem_vec3 corners[8];
    for (int c = 0; c < 8; c++)
        for (int i = 0; i < 3; i++)
            corners[c].at[i] = (c >> i & 1 ? 1 : -1) * casing->half_size.at[i];
    return fem_collider_new(corners, 8, triangles, 12);
}

void fem_casing_wrap(const fem_casing *casing, fem_shape *shape)
{
    fem_vec3 offset = fem_mat_apply(shape->rotation, casing->centre);
    shape->kind = FEM_SHAPE_BOX;
    shape->half_size = casing->half_size;
    shape->origin = fem_add(shape->origin, offset);
    shape->velocity = fem_add(shape->velocity, fem_cross(shape->spin, offset));
    shape->rotation = fem_mat_mul(shape->rotation, casing->axes);
}
