#include "export_mesh.h"

#include "base/sets.h"
#include "geometry/weld.h"

#include <float.h>
#include <string.h>

/* Renumbers the labels so that two are equal only where their `details` are equal too. */
static void refine(uint32_t *labels, const uint32_t *details, size_t count)
{
    uint64_t *keys = FEM_NEW(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)labels[i] << 32 | details[i];
    uint32_t *order = fem_order_by_key(keys, count);
    for (size_t i = 0; i < count; i++)
        labels[order[i]] =
            i > 0 && keys[order[i]] == keys[order[i - 1]] ? labels[order[i - 1]] : order[i];
    free(order);
    free(keys);
}

/* Welds vertices with the same rest position, cell and tet. An unused vertex gets no point, since
 * importers drop such points, which would shift a cache's numbering. */
static void weld_points(export_mesh *mesh)
{
    const fem_surface *surface = &mesh->surface;
    size_t count = surface->vertex_count, welded_count = 0;
    uint32_t *labels = fem_weld(surface->positions, count, 0, &welded_count);
    refine(labels, mesh->render_mesh.vertex_cells, count);
    refine(labels, mesh->render_mesh.vertex_tets, count);
    bool *used = FEM_NEW(bool, count);
    for (size_t t = 0; t < surface->triangle_count; t++)
        for (int c = 0; c < 3; c++)
            used[labels[surface->triangles[t][c]]] = true;
    mesh->vertex_points = FEM_TAKE(&mesh->pool, uint32_t, count);
    mesh->point_vertices = FEM_TAKE(&mesh->pool, uint32_t, count);
    for (uint32_t v = 0; v < count; v++) {
        if (labels[v] != v || !used[v]) {
            mesh->vertex_points[v] = mesh->vertex_points[labels[v]];
            continue;
        }
        mesh->point_vertices[mesh->point_count] = v;
        mesh->vertex_points[v] = (uint32_t)mesh->point_count++;
    }
    free(used);
    free(labels);
}

static void order_triangles(export_mesh *mesh)
{
    const fem_surface *surface = &mesh->surface;
    uint64_t *keys = FEM_NEW(uint64_t, surface->triangle_count);
    for (size_t t = 0; t < surface->triangle_count; t++)
        keys[t] = (uint64_t)mesh->render_mesh.vertex_cells[surface->triangles[t][0]] << 32 |
                  surface->triangle_materials[t];
    mesh->triangle_order =
        fem_pool_adopt(&mesh->pool, fem_order_by_key(keys, surface->triangle_count));
    free(keys);
}

fem_status export_mesh_start(export_mesh *mesh, fem_error *err)
{
    FEM_TRY(fem_render_mesh_start(&mesh->render_mesh, mesh->state, err));
    mesh->surface = mesh->render_mesh.surface;
    mesh->normals = mesh->render_mesh.normals;
    mesh->rigid = mesh->state->topology.mesh.node_count == 0 && mesh->state->warp.vertex_count == 0;
    weld_points(mesh);
    order_triangles(mesh);
    mesh->rest = FEM_TAKE(&mesh->pool, fem_vec3, mesh->point_count);
    mesh->points = FEM_TAKE(&mesh->pool, fem_vec3, mesh->point_count);
    mesh->pieces = FEM_TAKE(&mesh->pool, uint32_t, mesh->point_count);
    for (size_t p = 0; p < mesh->point_count; p++)
        mesh->rest[p] = mesh->surface.positions[mesh->point_vertices[p]];
    return FEM_OK;
}

fem_status export_mesh_update(export_mesh *mesh, fem_error *err)
{
    const fem_render_mesh *render_mesh = &mesh->render_mesh;
    fem_render_mesh_pose(&mesh->render_mesh, mesh->state);
    mesh->present = mesh->state->present;
    mesh->pose = *mesh->state->poses;
    mesh->pose.translation = fem_sub(mesh->pose.translation, mesh->origin);
    for (size_t p = 0; p < mesh->point_count; p++) {
        mesh->points[p] = fem_sub(render_mesh->positions[mesh->point_vertices[p]], mesh->origin);
        mesh->pieces[p] = render_mesh->vertex_pieces[mesh->point_vertices[p]];
        /* Squares must fit a float too. Negated, so that NaN fails. */
        if (!(fem_dot(mesh->points[p], mesh->points[p]) < FLT_MAX / 16))
            return fem_fail(err, FEM_BAD_INPUT,
                            "body '%s' is %g m from the origin, which no format can hold",
                            mesh->state->body->name, fem_length(mesh->points[p]));
    }
    for (size_t t = 0; t < mesh->surface.triangle_count; t++)
        for (int c = 0; c < 3; c++) {
            uint32_t v = mesh->surface.triangles[t][c],
                     kept = mesh->point_vertices[mesh->vertex_points[v]];
            if (v != kept)
                mesh->seam_gap =
                    fem_max(mesh->seam_gap,
                            fem_distance(render_mesh->positions[v], render_mesh->positions[kept]));
        }
    return FEM_OK;
}

void export_mesh_free(export_mesh *mesh)
{
    fem_render_mesh_free(&mesh->render_mesh);
    fem_pool_free(&mesh->pool);
}

export_face next_export_face(const export_mesh *mesh, size_t *at, bool quads)
{
    const fem_surface *surface = &mesh->surface;
    uint32_t t = mesh->triangle_order[(*at)++];
    export_face face = {.corner_count = 3, .slot = surface->triangle_materials[t]};
    memcpy(face.vertices, surface->triangles[t], sizeof surface->triangles[t]);
    if (quads && surface->starts_quad && surface->starts_quad[t] && *at < surface->triangle_count &&
        mesh->triangle_order[*at] == t + 1) {
        face.vertices[face.corner_count++] = surface->triangles[t + 1][2];
        ++*at;
    }
    return face;
}
