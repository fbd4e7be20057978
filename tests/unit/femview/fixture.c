#include "fixture.h"

#include "body/surface.h"
#include "common/block.h"
#include "common/recording.h"
#include "common/testing.h"

fem_body fixture_bar(fem_vec3 corner)
{
    fem_error err;
    fem_pool pool = {0};
    fem_mesh mesh = test_block_mesh(4, 2, 2, 0.5, &pool);
    fem_body bar = test_solid_body("bar", &mesh);
    fem_collision_mesh collision_mesh;
    EXPECT_OK(fem_body_get(&bar, &fem_collision_mesh_chunk, &collision_mesh, &err));
    char name[1][FEM_NAME_SIZE] = {"default"};
    fem_surface surface = {
        .vertex_count = collision_mesh.vertex_count,
        .positions = collision_mesh.positions,
        .normals = fem_pool_alloc(&pool, collision_mesh.vertex_count, sizeof(float[3])),
        .triangle_count = collision_mesh.triangle_count,
        .triangles = collision_mesh.triangles,
        .triangle_materials = FEM_TAKE(&pool, uint32_t, collision_mesh.triangle_count),
        .material_count = 1,
        .materials = &(fem_render_material){{0.8F, 0.8F, 0.8F, 1}, 0, 0.6F},
        .material_names = name,
        .material_images = &(uint32_t){FEM_NONE}};
    for (size_t v = 0; v < collision_mesh.vertex_count; v++)
        surface.normals[v][1] = 1;
    fem_body_put(&bar, &fem_surface_chunk, &surface);
    test_set_material(&bar, "linear", (fem_material){.young = BAR_YOUNG, .density = 1000});
    fem_body_put(&bar, &fem_placement_chunk,
                 &(fem_placement){.rotation = fem_mat_identity(), .translation = corner});
    fem_pool_free(&pool);
    return bar;
}
