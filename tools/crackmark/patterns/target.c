#include "patterns/target.h"

#include "base/rotation.h"
#include "body/shell.h"

fem_vec3 principal_axes(fem_mat3 *axes, fem_vec3 *deviations, const fem_vec3 *points, size_t count)
{
    fem_vec3 mean = fem_vec(0, 0, 0);
    fem_mat3 covariance = fem_mat_diagonal(0);
    for (size_t i = 0; i < count; i++)
        mean = fem_add_scaled(mean, 1 / (double)count, points[i]);
    for (size_t i = 0; i < count; i++) {
        fem_vec3 arm = fem_sub(points[i], mean);
        covariance = fem_mat_add_scaled(covariance, 1 / (double)count, fem_mat_outer(arm, arm));
    }
    *deviations = fem_mat_eigen(covariance, axes);
    for (int i = 0; i < 3; i++)
        deviations->at[i] = sqrt(fem_max(deviations->at[i], 0));
    return mean;
}

static void measure_faces(mark_target *target)
{
    const fem_mesh *mesh = &target->mesh;
    double area = 0;
    target->collision_mesh = fem_shell_collision_mesh(mesh);
    target->centres = FEM_NEW(fem_vec3, mesh->face_count);
    for (size_t f = 0; f < mesh->face_count; f++) {
        area += fem_length(fem_face_area(mesh->nodes, mesh->faces[f]));
        for (int i = 0, size = fem_face_size(mesh->faces[f]); i < size; i++)
            target->centres[f] =
                fem_add_scaled(target->centres[f], 1.0 / size, mesh->nodes[mesh->faces[f][i]]);
    }
    target->spacing = sqrt(2 * area / (double)target->collision_mesh.triangle_count);
}

static fem_status measure_tets(mark_target *target, const fem_body *body, fem_error *err)
{
    target->spacing = fem_mesh_spacing(&target->mesh);
    target->centres = fem_mesh_centres(&target->mesh);
    target->neighbours = fem_mesh_neighbours(&target->mesh);
    return fem_body_get(body, &fem_collision_mesh_chunk, &target->collision_mesh, err);
}

fem_status target_open(mark_target *target, const fem_body *body, fem_error *err)
{
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &target->mesh, err));
    if (body->kind == FEM_SHELL)
        measure_faces(target);
    else
        FEM_TRY(measure_tets(target, body, err));
    target->count = fem_mesh_element_count(&target->mesh);
    principal_axes(&target->axes, &(fem_vec3){0}, target->centres, target->count);
    if (fem_body_has(body, &fem_surface_chunk))
        FEM_TRY(fem_body_get(body, &fem_surface_chunk, &target->surface, err));
    target->grain.ratio = 1;
    target->name = body->name;
    target->box =
        fem_aabb_of(target->collision_mesh.positions, target->collision_mesh.vertex_count);
    target->size = fem_aabb_diagonal(target->box);
    target->reach = 1.618 * (target->size + target->spacing);
    return FEM_OK;
}

void target_free(mark_target *target)
{
    if (target->mesh.face_count > 0)
        fem_shell_collision_mesh_free(&target->collision_mesh);
    free(target->centres);
    free(target->neighbours);
    *target = (mark_target){0};
}

fem_vec3 target_face_point(const mark_target *target, size_t face)
{
    fem_vec3 point = fem_scale(
        fem_add(target->centres[face / 4], target->centres[target->neighbours[face] / 4]), 0.5);
    for (int i = 0; i < 3; i++)
        point.at[i] = fem_clamp(point.at[i], target->box.low.at[i], target->box.high.at[i]);
    return point;
}

fem_status target_fail_missed(const mark_target *target, fem_error *err)
{
    fem_error cause = *err;
    fem_vec3 low = target->box.low, high = target->box.high;
    return fem_fail(err, FEM_BAD_INPUT,
                    "%s: body '%s' spans %g,%g,%g to %g,%g,%g in its own rest coordinates, with "
                    "elements of about %.3g m",
                    cause.message, target->name, low.x, low.y, low.z, high.x, high.y, high.z,
                    target->spacing);
}
