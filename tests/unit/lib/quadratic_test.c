#include "base/random.h"
#include "body/quadratic.h"
#include "common/block.h"
#include "common/testing.h"

static fem_barycentric random_point(fem_random *random)
{
    fem_barycentric point;
    for (int i = 0; i < 4; i++)
        point.at[i] = fem_random_between(random, 0, 1);
    return fem_barycentric_clamp(point);
}

/* A point, a line, a triangle or a tet, and the sum of two such. */
static void test_four_points_have_the_moments_of_any_measure(void **state)
{
    (void)state;
    fem_random random = {1};
    for (int trial = 0; trial < 400; trial++) {
        fem_measure given = {{0}}, found = {{0}};
        fem_barycentric corners[4], points[FEM_TET_POINTS];
        for (int part = 0; part <= trial / 200; part++) {
            for (int i = 0; i < 4; i++)
                corners[i] = random_point(&random);
            fem_measure_add(&given, 0.3, corners, 1 + trial % 4);
        }
        fem_measure_points(points, &given);
        for (int q = 0; q < FEM_TET_POINTS; q++)
            fem_measure_add(&found, fem_measure_total(&given) / FEM_TET_POINTS, &points[q], 1);
        for (int n = 0; n < FEM_TET_NODES; n++)
            EXPECT_NEAR(found.at[n], given.at[n], 1e-7);
    }
}

static void test_weights_give_back_a_point_inside_a_tet_or_beyond_it(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_random random = {2};
    fem_mesh corners = test_block_mesh(1, 1, 1, 1, &pool), mesh = fem_mesh_elevate(&corners, &pool);
    EXPECT(mesh.node_count == 8 + 12 + 6);
    for (size_t trial = 0; trial < 100; trial++) {
        uint32_t nodes[FEM_TET_NODES];
        double weights[FEM_TET_NODES], total = 0;
        fem_vec3 point, sum = {0};
        for (int i = 0; i < 3; i++)
            point.at[i] = fem_random_between(&random, -0.2, 1.2);
        EXPECT(fem_element_weights(nodes, weights, &mesh, trial % 5, point) == FEM_TET_NODES);
        for (int n = 0; n < FEM_TET_NODES; n++) {
            sum = fem_add_scaled(sum, weights[n], mesh.nodes[nodes[n]]);
            total += weights[n];
        }
        EXPECT_NEAR(total, 1, 1e-12);
        EXPECT_NEAR_VEC(sum, point, 1e-12);
    }
    fem_pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_four_points_have_the_moments_of_any_measure),
        cmocka_unit_test(test_weights_give_back_a_point_inside_a_tet_or_beyond_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
