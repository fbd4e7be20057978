#include "fixture.h"

#include "body/surface.h"
#include "common/block.h"
#include "common/film.h"
#include "common/testing.h"

fem_body fixture_bar(fem_vec3 corner)
{
    fem_error err;
    fem_pool pool = {0};
    fem_mesh mesh = test_block_mesh(4, 2, 2, 0.5, &pool);
    fem_body bar = test_solid_body("bar", &mesh);
    fem_hull hull;
    EXPECT_OK(fem_body_get(&bar, &fem_hull_part, &hull, &err));
    char name[1][FEM_NAME_SIZE] = {"default"};
    fem_surface surface = {.vertex_count = hull.vertex_count,
                           .positions = hull.positions,
                           .normals = fem_pool_alloc(&pool, hull.vertex_count, sizeof(float[3])),
                           .triangle_count = hull.triangle_count,
                           .triangles = hull.triangles,
                           .triangle_looks = FEM_TAKE(&pool, uint32_t, hull.triangle_count),
                           .look_count = 1,
                           .looks = &(fem_look){{0.8F, 0.8F, 0.8F, 1}, 0, 0.6F},
                           .look_names = name,
                           .look_images = &(uint32_t){FEM_NONE}};
    for (size_t v = 0; v < hull.vertex_count; v++)
        surface.normals[v][1] = 1;
    fem_body_put(&bar, &fem_surface_part, &surface);
    test_give_matter(&bar, "linear", (fem_material){.young = BAR_YOUNG, .density = 1000});
    fem_body_put(&bar, &fem_placement_part,
                 &(fem_placement){.rotation = fem_mat_identity(), .translation = corner});
    fem_pool_free(&pool);
    return bar;
}
