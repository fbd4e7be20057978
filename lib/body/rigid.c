#include "body/rigid.h"

#include "base/rotation.h"

static const fem_field FIELDS[] = {
    FEM_VALUE(fem_rigid, "shape", shape, FEM_U32),
    FEM_VALUE(fem_rigid, "fixed", fixed, FEM_U32),
    FEM_VALUE(fem_rigid, "half_size", half_size, FEM_F64),
    FEM_VALUE(fem_rigid, "volume", volume, FEM_F64),
    FEM_VALUE(fem_rigid, "mass", mass, FEM_F64),
    FEM_VALUE(fem_rigid, "centre", centre, FEM_F64),
    FEM_VALUE(fem_rigid, "inertia", inertia, FEM_F64),
};

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    (void)body;
    const fem_rigid *rigid = view;
    const fem_vec3 half = rigid->half_size;
    if (rigid->shape > FEM_RIGID_BOX)
        return fem_fail(err, FEM_BAD_INPUT, "unknown rigid shape %u: upgrade fempipe",
                        rigid->shape);
    if (rigid->shape != FEM_RIGID_MESH && !(half.x > 0 && half.y > 0 && half.z > 0))
        return fem_fail(err, FEM_BAD_INPUT, "a sphere or box must have a size above 0");
    fem_mat3 axes;
    if (!rigid->fixed && !(rigid->mass > 0 && fem_mat_eigen(rigid->inertia, &axes).z > 0))
        return fem_fail(err, FEM_BAD_INPUT, "a rigid body that moves must have mass and inertia");
    return FEM_OK;
}

const fem_chunk_type fem_rigid_chunk = {
    FEM_LAYOUT("RIGD", 1, fem_rigid, FIELDS), "rigid mass", "mesh2rigid", {NULL}, .check = check};

fem_aabb fem_rigid_bounds(const fem_rigid *rigid, const fem_collision_mesh *surface)
{
    if (rigid->shape == FEM_RIGID_MESH)
        return fem_aabb_of(surface->positions, surface->vertex_count);
    return (fem_aabb){fem_scale(rigid->half_size, -1), rigid->half_size};
}
