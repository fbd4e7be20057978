#include "body/shell.h"

#include "geometry/triangles.h"

#include <string.h>

static const double MIN_WEIGHT = 1e-5;

double fem_face_thickness(const fem_mesh *mesh, size_t face)
{
    const uint32_t *nodes = mesh->faces[face];
    double sum = 0;
    for (int i = 0; i < fem_face_size(nodes); i++)
        sum += mesh->thickness[nodes[i]];
    return sum / fem_face_size(nodes);
}

/* Between a triangle and its copy on the inner wall. The area of a section is quadratic in the
 * depth, so Simpson's rule is exact. */
static double prism_volume(const fem_mesh *mesh, const uint32_t nodes[3])
{
    fem_vec3 offset = {0}, area = {0};
    for (int i = 0; i < 3; i++)
        offset =
            fem_add_scaled(offset, 1.0 / 3, fem_sub(mesh->nodes[nodes[i]], mesh->inner[nodes[i]]));
    for (int level = 0; level < 3; level++) {
        fem_vec3 at[3];
        for (int i = 0; i < 3; i++)
            at[i] = fem_add_scaled(mesh->nodes[nodes[i]], level / 2.0,
                                   fem_sub(mesh->inner[nodes[i]], mesh->nodes[nodes[i]]));
        area = fem_add_scaled(area, (level == 1 ? 4 : 1) / 12.0,
                              fem_cross(fem_sub(at[1], at[0]), fem_sub(at[2], at[0])));
    }
    return fem_dot(area, offset);
}

double fem_face_volume(const fem_mesh *mesh, size_t face)
{
    /* A face needs some mass even where its inner wall has collapsed onto the outer. */
    static const double MIN_SHARE = 0.05;
    const uint32_t *nodes = mesh->faces[face];
    double flat = fem_length(fem_face_area(mesh->nodes, nodes)) * fem_face_thickness(mesh, face);
    if (!mesh->inner)
        return flat;
    double volume = prism_volume(mesh, nodes);
    if (fem_face_size(nodes) == 4)
        volume += prism_volume(mesh, (uint32_t[3]){nodes[0], nodes[2], nodes[3]});
    return fem_max(volume, MIN_SHARE * flat);
}

void fem_face_coordinates(double weights[4], const fem_vec3 *positions, const uint32_t face[4],
                          fem_vec3 point)
{
    double least = HUGE_VAL;
    for (int second = 1; second + 1 < fem_face_size(face); second++) {
        fem_vec3 a = positions[face[0]], b = positions[face[second]],
                 c = positions[face[second + 1]], foot = fem_triangle_closest(a, b, c, point);
        if (second > 1 && fem_distance(foot, point) >= least)
            break;
        least = fem_distance(foot, point);
        fem_vec3 normal = fem_cross(fem_sub(b, a), fem_sub(c, a));
        normal = fem_scale(normal, 1 / fem_max(fem_dot(normal, normal), 1e-300));
        memset(weights, 0, 4 * sizeof *weights);
        weights[second] = fem_dot(normal, fem_cross(fem_sub(foot, a), fem_sub(c, a)));
        weights[second + 1] = fem_dot(normal, fem_cross(fem_sub(b, a), fem_sub(foot, a)));
        weights[0] = 1 - weights[second] - weights[second + 1];
    }
}

fem_vec3 fem_face_interpolate(const fem_vec3 *values, const uint32_t face[4],
                              const float weights[4])
{
    fem_vec3 arm = {0};
    for (int i = 1; i < fem_face_size(face); i++)
        arm = fem_add_scaled(arm, weights[i], fem_sub(values[face[i]], values[face[0]]));
    return fem_add(values[face[0]], arm);
}

fem_face_point fem_face_project(const fem_mesh *mesh, uint32_t face, fem_vec3 point)
{
    double weights[4], sum = 0;
    fem_face_coordinates(weights, mesh->nodes, mesh->faces[face], point);
    for (int i = 0; i < 4; i++)
        sum += weights[i] = weights[i] > MIN_WEIGHT ? weights[i] : 0;
    fem_face_point projected = {.face = face};
    for (int i = 0; i < 4; i++)
        projected.weights[i] = sum > 0 ? (float)(weights[i] / sum) : (float)(i == 0);
    projected.distance = fem_distance(
        point, fem_face_interpolate(mesh->nodes, mesh->faces[face], projected.weights));
    return projected;
}

fem_collision_mesh fem_shell_collision_mesh(const fem_mesh *mesh)
{
    fem_collision_mesh surface = {.vertex_count = mesh->node_count, .positions = mesh->nodes};
    surface.vertex_tets = FEM_NEW(uint32_t, mesh->node_count);
    surface.triangles = fem_alloc(2 * mesh->face_count, sizeof *surface.triangles);
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        const uint32_t *face = mesh->faces[f];
        for (int i = 0; i < fem_face_size(face); i++)
            surface.vertex_tets[face[i]] = f;
        for (int i = 2; i < fem_face_size(face); i++)
            memcpy(surface.triangles[surface.triangle_count++],
                   (uint32_t[3]){face[0], face[i - 1], face[i]}, sizeof *surface.triangles);
    }
    return surface;
}

void fem_shell_collision_mesh_free(fem_collision_mesh *surface)
{
    fem_free(surface->vertex_tets);
    fem_free(surface->triangles);
    *surface = (fem_collision_mesh){0};
}

static fem_status check_face(const fem_mesh *mesh, size_t f, fem_error *err)
{
    const uint32_t *face = mesh->faces[f];
    int size = fem_face_size(face);
    FEM_TRY(fem_check_indices("face corners", face, (size_t)size, mesh->node_count, false, err));
    fem_vec3 area = fem_face_area(mesh->nodes, face);
    for (int i = 0; i < size; i++) {
        const uint32_t corner[4] = {face[i], face[(i + 1) % size], face[(i + 2) % size], FEM_NONE};
        double turn = fem_dot(area, fem_face_area(mesh->nodes, corner));
        if (!(turn > 0 && isfinite(turn)))
            return fem_fail(err, FEM_BAD_INPUT, "face %zu has no area, or is not convex", f);
    }
    return FEM_OK;
}

fem_status fem_shell_check(const fem_mesh *mesh, fem_error *err)
{
    if (mesh->face_count == 0 || mesh->tet_count > 0 || !mesh->thickness)
        return fem_fail(err, FEM_BAD_INPUT, "a shell must have faces and a thickness, and no tets");
    for (size_t f = 0; f < mesh->face_count; f++)
        FEM_TRY(check_face(mesh, f, err));
    for (size_t n = 0; n < mesh->node_count; n++)
        if (!(mesh->thickness[n] > 0))
            return fem_fail(err, FEM_BAD_INPUT, "node %zu: thickness is %g m, expected > 0", n,
                            mesh->thickness[n]);
    return FEM_OK;
}
