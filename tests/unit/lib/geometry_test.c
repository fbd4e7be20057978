#include "body/embed.h"
#include "common/block.h"
#include "common/random.h"
#include "common/shapes.h"
#include "common/testing.h"
#include "geometry/polygon.h"
#include "geometry/triangle_bvh.h"
#include "geometry/weld.h"

static void test_weld_joins_across_its_own_cells(void **state)
{
    (void)state;
    enum { PAIRS = 2000 };
    fem_random random = {1};
    fem_vec3 *points = FEM_NEW(fem_vec3, 2 * PAIRS);
    for (size_t i = 0; i < PAIRS; i++) {
        points[i] = test_random_vector(&random, 1);
        points[PAIRS + i] = fem_add(points[i], test_random_vector(&random, 1e-4));
    }
    size_t count;
    uint32_t *places = fem_weld(points, 2 * PAIRS, 1e-4, &count);
    EXPECT(count == PAIRS);
    for (uint32_t i = 0; i < 2 * PAIRS; i++)
        EXPECT(places[i] == i % PAIRS);
    free(places);
    free(fem_weld((fem_vec3[]){{{0, 0, 0}}, {{-0.0, 0, 0}}, {{1e-300, 0, 0}}}, 3, 0, &count));
    EXPECT(count == 2);
    free(points);
}

static void test_queries_agree_with_a_true_torus(void **state)
{
    (void)state;
    const double faceting = 0.004;
    fem_builder torus = {0};
    test_add_torus(&torus, 1, 0.4, 96);
    fem_triangle_bvh bvh = fem_triangle_bvh_build(fem_builder_mesh(&torus));
    fem_random random = {2};
    for (int i = 0; i < 1000; i++) {
        fem_vec3 p = test_random_vector(&random, 1.5);
        double height = hypot(hypot(p.x, p.z) - 1, p.y) - 0.4;
        fem_hit hit = fem_closest_point(&bvh, p, HUGE_VAL);
        EXPECT_NEAR(hit.distance, fabs(height), faceting);
        EXPECT(fem_closest_point(&bvh, p, 0.99 * hit.distance).triangle == FEM_NONE);
        fem_hit ray = fem_ray_cast(&bvh, p, fem_unit(fem_sub(hit.point, p)), HUGE_VAL);
        EXPECT_NEAR(ray.distance, hit.distance, 1e-9);
        if (fabs(height) > faceting) {
            EXPECT_NEAR(fem_winding_number(&bvh, p), height < 0, 0.05);
            EXPECT(fem_winding_number_exact(&bvh, p) == (height < 0));
        }
    }
    fem_triangle_bvh_free(&bvh);
    fem_builder_free(&torus);
}

static void test_a_flat_triangle_has_a_closest_point(void **state)
{
    (void)state;
    fem_vec3 a = fem_vec(0, 0, 0), b = fem_vec(2, 0, 0), p = fem_vec(1.5, 1, 0);
    EXPECT_NEAR_VEC(fem_triangle_closest(a, b, fem_vec(1, 0, 0), p), fem_vec(1.5, 0, 0), 1e-15);
    EXPECT_NEAR_VEC(fem_triangle_closest(b, b, b, p), b, 0);
}

static void test_concave_polygons_split_without_folds(void **state)
{
    (void)state;
    fem_random random = {3};
    for (size_t count = 4; count < 40; count++) {
        fem_vec3 corners[40];
        uint32_t triangles[38][3];
        for (size_t i = 0; i < count; i++) {
            double angle = 2 * FEM_PI * (double)i / (double)count;
            corners[i] =
                fem_scale(fem_vec(cos(angle), sin(angle), 0), fem_random_between(&random, 0.1, 1));
        }
        fem_polygon_triangulate(triangles, corners, count);
        EXPECT_NEAR(fem_triangles_area(&(fem_triangles){count, corners, count - 2, triangles}),
                    fem_polygon_area(corners, count).z, 1e-12);
    }
}

static bool is_odd(const void *context, uint32_t tet)
{
    (void)context;
    return tet % 2;
}

static void test_embedding_finds_the_nearest_accepted_tet(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_mesh mesh = test_block_mesh(3, 2, 2, 0.5, &pool);
    fem_embedder embedder = fem_embedder_build(&mesh);
    fem_aabb box = fem_aabb_of(mesh.nodes, mesh.node_count);
    fem_random random = {4};
    for (int i = 0; i < 200; i++) {
        fem_vec3 p = test_random_vector(&random, 2), held = p;
        for (int axis = 0; axis < 3; axis++)
            held.at[axis] = fem_clamp(p.at[axis], box.low.at[axis], box.high.at[axis]);
        uint32_t tet = fem_embed(&embedder, p, NULL, NULL),
                 odd = fem_embed(&embedder, p, is_odd, NULL);
        EXPECT_NEAR(fem_tet_distance(mesh.nodes, mesh.tets[tet], p), fem_distance(p, held), 1e-12);
        EXPECT(odd % 2);
        for (size_t t = 1; t < mesh.tet_count; t += 2)
            EXPECT(fem_tet_distance(mesh.nodes, mesh.tets[t], p) >=
                   fem_tet_distance(mesh.nodes, mesh.tets[odd], p) - 1e-12);
    }
    fem_embedder_free(&embedder);
    fem_pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_weld_joins_across_its_own_cells),
        cmocka_unit_test(test_queries_agree_with_a_true_torus),
        cmocka_unit_test(test_a_flat_triangle_has_a_closest_point),
        cmocka_unit_test(test_concave_polygons_split_without_folds),
        cmocka_unit_test(test_embedding_finds_the_nearest_accepted_tet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
