#include "common/sheet.h"

#include "body/shell.h"
#include "body/surface.h"

#include <string.h>

fem_mesh test_sheet_mesh(uint32_t n, double thickness, fem_pool *pool)
{
    fem_mesh mesh = {.node_count = (size_t)(n + 1) * (n + 1), .face_count = (size_t)n * n};
    mesh.nodes = FEM_TAKE(pool, fem_vec3, mesh.node_count);
    mesh.thickness = FEM_TAKE(pool, double, mesh.node_count);
    mesh.faces = fem_pool_alloc(pool, mesh.face_count, sizeof *mesh.faces);
    for (uint32_t node = 0; node < mesh.node_count; node++) {
        uint32_t i = node % (n + 1), k = node / (n + 1);
        mesh.nodes[node] = fem_vec((double)i / n, 0, (double)k / n);
        mesh.thickness[node] = thickness;
        if (i < n && k < n)
            memcpy(mesh.faces[i + n * k], (uint32_t[4]){node, node + n + 1, node + n + 2, node + 1},
                   sizeof *mesh.faces);
    }
    return mesh;
}

fem_body test_shell_body(const fem_mesh *mesh)
{
    fem_pool pool = {0};
    fem_collision_mesh collision_mesh = fem_shell_collision_mesh(mesh);
    fem_surface surface = {.vertex_count = mesh->node_count,
                           .positions = mesh->nodes,
                           .normals = fem_pool_alloc(&pool, mesh->node_count, sizeof(float[3])),
                           .uvs = fem_pool_alloc(&pool, mesh->node_count, sizeof(float[2])),
                           .triangle_count = collision_mesh.triangle_count,
                           .triangles = collision_mesh.triangles,
                           .triangle_materials =
                               FEM_TAKE(&pool, uint32_t, collision_mesh.triangle_count),
                           .material_count = 1,
                           .materials = &(fem_render_material){{1, 1, 1, 1}, 0, 1},
                           .material_names = fem_pool_alloc(&pool, 1, FEM_NAME_SIZE),
                           .material_images = &(uint32_t){FEM_NONE}};
    for (size_t n = 0; n < mesh->node_count; n++) {
        surface.normals[n][1] = 1;
        surface.uvs[n][0] = (float)mesh->nodes[n].x;
        surface.uvs[n][1] = (float)mesh->nodes[n].z;
    }
    fem_body body = fem_body_make("sheet", FEM_SHELL, mesh->node_count, mesh->face_count);
    fem_body_put(&body, &fem_surface_chunk, &surface);
    fem_body_put(&body, &fem_mesh_chunk, mesh);
    fem_shell_collision_mesh_free(&collision_mesh);
    fem_pool_free(&pool);
    return body;
}
