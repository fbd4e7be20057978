#include "common/shapes.h"
#include "common/testing.h"
#include "geometry/mass.h"
#include "geometry/triangle_bvh.h"
#include "rigid.h"

static void finish(rigid_parts *parts)
{
    EXPECT(fem_triangles_closed(&parts->collision_mesh) &&
           fem_triangles_volume(&parts->collision_mesh) > 0);
    fem_triangles_free(&parts->collision_mesh);
    fem_model_free(parts->model);
}

static void make_from(rigid_parts *parts, fem_builder *shape)
{
    fem_error err;
    fem_triangles mesh = fem_builder_mesh(shape);
    fem_model_from_triangles(parts->model, &mesh);
    fem_builder_free(shape);
    EXPECT_OK(rigid_make_mesh(parts, false, &err));
}

static void test_primitives_agree_with_their_surfaces(void **state)
{
    (void)state;
    for (int ball = 0; ball < 2; ball++) {
        rigid_parts parts = {.model = &(fem_model){0}};
        if (ball)
            rigid_make_sphere(&parts, 2);
        else
            rigid_make_box(&parts, fem_vec(1, 2, 3));
        fem_moments drawn = fem_triangles_moments(&FEM_TRIANGLES_OF(parts.model->surface));
        double faceting = ball ? 0.011 : 1e-12;
        EXPECT_NEAR(drawn.volume / parts.rigid.volume, 1, faceting);
        for (int i = 0; i < 3; i++)
            EXPECT_NEAR_VEC(drawn.inertia.row[i], parts.rigid.inertia.row[i],
                            faceting * parts.rigid.inertia.row[i].at[i]);
        finish(&parts);
    }
}

static void test_a_concave_body_has_exact_inertia(void **state)
{
    (void)state;
    fem_builder shape = {0}; /* an L of three unit cubes */
    test_add_box(&shape, fem_vec(0, 0, 0), fem_vec(1, 1, 1));
    test_add_box(&shape, fem_vec(1, 0, 0), fem_vec(2, 1, 1));
    test_add_box(&shape, fem_vec(0, 1, 0), fem_vec(1, 2, 1));
    rigid_parts parts = {.model = &(fem_model){0}};
    make_from(&parts, &shape);
    EXPECT_NEAR(parts.rigid.volume, 3, 1e-12);
    EXPECT_NEAR_VEC(parts.rigid.centre, fem_vec(5.0 / 6, 5.0 / 6, 0.5), 1e-12);
    EXPECT_NEAR_VEC(parts.rigid.inertia.row[0], fem_vec(7.0 / 6, 1.0 / 3, 0), 1e-12);
    EXPECT_NEAR_VEC(parts.rigid.inertia.row[2], fem_vec(0, 0, 11.0 / 6), 1e-12);
    finish(&parts);
}

static void test_the_collision_mesh_keeps_its_stated_error(void **state)
{
    (void)state;
    fem_builder shape = {0};
    test_add_torus(&shape, 1, 0.4, 128);
    rigid_parts parts = {.model = &(fem_model){0}};
    make_from(&parts, &shape);
    const fem_surface *s = &parts.model->surface;
    EXPECT(parts.collision_mesh.triangle_count < s->triangle_count / 4);
    fem_triangle_bvh collision_mesh = fem_triangle_bvh_build(parts.collision_mesh);
    double diagonal = fem_length(fem_aabb_size(fem_aabb_of(s->positions, s->vertex_count)));
    for (size_t v = 0; v < s->vertex_count; v++)
        EXPECT(fem_closest_point(&collision_mesh, s->positions[v], HUGE_VAL).distance <=
               COLLISION_ERROR * diagonal);
    fem_triangle_bvh_free(&collision_mesh);
    finish(&parts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_primitives_agree_with_their_surfaces),
        cmocka_unit_test(test_a_concave_body_has_exact_inertia),
        cmocka_unit_test(test_the_collision_mesh_keeps_its_stated_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
