/* A surface's render materials and vertex attributes. */
#include "body/vertex_attributes.h"
#include "common/testing.h"

#include <string.h>

/* A triangle with only the fields of release 0.1.0. */
static fem_surface triangle(fem_pool *pool)
{
    fem_surface s = {.material_count = 1,
                     .materials = FEM_TAKE(pool, fem_render_material, 1),
                     .material_names = fem_pool_alloc(pool, 1, FEM_NAME_SIZE),
                     .material_images = FEM_TAKE(pool, uint32_t, 1)};
    fem_surface_reserve(&s, pool, 3, 1, true);
    s.vertex_count = 3;
    s.triangle_count = 1;
    s.positions[1] = fem_vec(2, 0, 0);
    s.positions[2] = fem_vec(0.5, 1, 0);
    memcpy(s.triangles, (uint32_t[]){0, 1, 2}, sizeof *s.triangles);
    s.materials[0] = FEM_DEFAULT_MATERIAL;
    s.material_images[0] = FEM_NONE;
    return s;
}

static void test_a_surface_without_modes_keeps_its_meaning(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_surface s = triangle(&pool);
    fem_pbr_material plain = fem_surface_material(&s, 0);
    EXPECT(plain.alpha_mode == FEM_ALPHA_OPAQUE && plain.flags & FEM_DEFAULT_COLOUR);
    uint8_t bytes[] = "..image";
    s.images = &(uint32_t[2]){2, 5};
    s.image_bytes = bytes;
    s.material_images[0] = 0;
    s.materials[0].colour[3] = 0.5F;
    fem_pbr_material painted = fem_surface_material(&s, 0);
    const fem_texture *map = &painted.textures[FEM_COLOUR_MAP];
    EXPECT(painted.alpha_mode == FEM_ALPHA_BLEND && painted.flags == FEM_DOUBLE_SIDED);
    EXPECT(map->bytes == bytes + 2 && map->size == 5 &&
           fem_uv_transform_is_identity(&map->transform));
    fem_pool_free(&pool);
}

static void test_rows_that_point_nowhere_are_refused(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_surface s = triangle(&pool);
    fem_pbr_material material = fem_pbr_material_make("a", FEM_DEFAULT_MATERIAL);
    material.textures[FEM_NORMAL_MAP] = material.textures[FEM_COLOUR_MAP] =
        fem_texture_make("png", 3);
    material.extensions = "{}";
    fem_surface_set_materials(&s, &pool, &material, 1);
    s.part_count = 1;
    s.part_names = fem_pool_alloc(&pool, 1, FEM_NAME_SIZE);
    s.triangle_parts = FEM_TAKE(&pool, uint32_t, 1);
    fem_error err;
    EXPECT_OK(fem_surface_check(&s, &err));
    EXPECT(s.image_count == 1 && s.texture_count == 2);
    fem_material_row *modes = s.material_modes;
    fem_sampler *sampler = &s.textures->sampler;
    uint32_t *numbers[] = {&modes->alpha_mode, &modes->first_texture, &modes->texture_count,
                           &modes->extensions, &s.textures->slot,     &s.textures->image,
                           &sampler->uv_set,   &sampler->wrap[1],     &sampler->min_filter,
                           s.triangle_parts};
    for (size_t i = 0; i < FEM_COUNT(numbers); i++) {
        uint32_t kept = *numbers[i];
        *numbers[i] = FEM_TEXTURE_SLOTS;
        EXPECT(fem_surface_check(&s, &err) == FEM_BAD_INPUT);
        *numbers[i] = kept;
    }
    fem_pool_free(&pool);
}

static void test_a_tangent_follows_an_affine_map(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_surface s = triangle(&pool);
    fem_mat3 map = fem_mat_rows(fem_vec(1, 2, 3), fem_vec(-1, 0.5, 0), fem_vec(4, 1, 1));
    fem_vec3 posed[3];
    s.tangents = fem_pool_alloc(&pool, 3, sizeof *s.tangents);
    for (int v = 0; v < 3; v++) {
        fem_to_floats(s.tangents[v], fem_vec(cos(v), sin(v), 0));
        posed[v] = fem_add(fem_vec(7, 8, 9), fem_mat_apply(map, s.positions[v]));
    }
    fem_vec3 *found = fem_derivatives_along_tangents(&s, posed);
    for (int v = 0; v < 3; v++)
        EXPECT_NEAR(fem_distance(found[v], fem_mat_apply(map, fem_from_floats(s.tangents[v]))), 0,
                    1e-12);
    fem_free(found);
    fem_pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_surface_without_modes_keeps_its_meaning),
        cmocka_unit_test(test_rows_that_point_nowhere_are_refused),
        cmocka_unit_test(test_a_tangent_follows_an_affine_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
