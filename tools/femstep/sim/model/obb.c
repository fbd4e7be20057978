#include "model/obb.h"

#include "base/rotation.h"

/* The box of a flat piece is at least this share of its length thick. */
static const double MIN_THICKNESS = 0.02;

/* The rows of `axes` are the box's. */
static sim_obb fit_along(const fem_vec3 *points, size_t count, fem_mat3 axes)
{
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < count; i++)
        box = fem_aabb_include(box, fem_mat_apply(axes, points[i]));
    fem_vec3 half = fem_scale(fem_sub(box.high, box.low), 0.5);
    sim_obb obb = {fem_mat_transpose(axes),
                   .centre = fem_mat_apply_transposed(axes, fem_add(box.low, half))};
    for (int i = 0; i < 3; i++)
        obb.half_size.at[i] = fem_max(half.at[i], MIN_THICKNESS * fem_length(half));
    return obb;
}

static double volume_of(const sim_obb *obb)
{
    return obb->half_size.x * obb->half_size.y * obb->half_size.z;
}

sim_obb sim_obb_fit(const fem_vec3 *points, size_t count, fem_mat3 inertia)
{
    fem_mat3 axes;
    fem_mat_eigen(inertia, &axes);
    axes.row[2] = fem_cross(axes.row[0], axes.row[1]);
    sim_obb principal = fit_along(points, count, axes),
            plain = fit_along(points, count, fem_mat_identity());
    return volume_of(&plain) < volume_of(&principal) ? plain : principal;
}

sim_collider *sim_obb_collider(const sim_obb *obb)
{
    static const uint32_t triangles[12][3] = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6},
                                              {0, 1, 5}, {0, 5, 4}, {2, 6, 7}, {2, 7, 3},
                                              {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
    fem_vec3 corners[8];
    for (int c = 0; c < 8; c++)
        for (int i = 0; i < 3; i++)
            corners[c].at[i] = (c >> i & 1 ? 1 : -1) * obb->half_size.at[i];
    return sim_collider_new(corners, 8, triangles, 12);
}

void sim_obb_wrap(const sim_obb *obb, sim_shape *shape)
{
    fem_vec3 offset = fem_mat_apply(shape->rotation, obb->centre);
    shape->kind = SIM_SHAPE_BOX;
    shape->half_size = obb->half_size;
    shape->origin = fem_add(shape->origin, offset);
    shape->velocity = fem_add(shape->velocity, fem_cross(shape->spin, offset));
    shape->rotation = fem_mat_mul(shape->rotation, obb->axes);
}
