#include "common/block.h"
#include "common/testing.h"
#include "import/region.h"

/* How many nodes or tets a region holds of a block of 4 x 2 x 2 cubes of side 0.1. */
static fem_status count_in(size_t *count, const char *text, bool tets, fem_error *err)
{
    fem_pool pool = {0};
    fem_region region;
    fem_indices chosen = {0};
    FEM_TRY(fem_region_read(&region, text, err));
    fem_mesh mesh = test_block_mesh(4, 2, 2, (double)0.1F, &pool); /* as a model file has it */
    fem_status status = tets ? fem_region_tets(&chosen, &region, &mesh, err)
                             : fem_region_nodes(&chosen, &region, mesh.nodes, mesh.node_count, err);
    *count = chosen.count;
    free(chosen.items);
    fem_region_free(&region);
    fem_pool_free(&pool);
    return status;
}

static void test_each_kind_holds_what_it_should_and_its_border(void **state)
{
    (void)state;
    const struct {
        const char *text;
        bool tets;
        size_t count;
    } cases[] = {
        {"all", false, 45},
        {"all", true, 80},
        {"box:0,0,0,0.4,0.2,0.2", false, 45},
        {"box:0.3,0,0,0.3,0.2,0.2", false, 9},
        {"box:0.3,1,1,-1,-1,-1", false, 36},
        {"box:-1e9,-1e9,-1e9,0.29999,1e9,1e9", false, 27},
        {"box:0,0,0,0.1,1,1", true, 20},
        {"sphere:0.2,0.1,0.1,0.1", false, 7},
        {"sphere:0.2,0.1,0.1,0", false, 1},
        {"near:9,9,9", false, 1},
        {"near:0.1,0.1,0.1", true, 8},
    };
    fem_error err;
    for (size_t i = 0, count = 0; i < FEM_COUNT(cases); i++) {
        EXPECT_OK(count_in(&count, cases[i].text, cases[i].tets, &err));
        FAIL_UNLESS(count == cases[i].count, "%s holds %zu", cases[i].text, count);
    }
}

static void test_an_empty_region_gives_the_bounds(void **state)
{
    (void)state;
    fem_error err;
    size_t count = 0;
    EXPECT_FAILURE(count_in(&count, "sphere:5,5,5,1", false, &err), FEM_BAD_INPUT, "box:0,0,0,0.4");
    EXPECT_FAILURE(count_in(&count, "box:0,0,0,0,1,1", true, &err), FEM_BAD_INPUT, "box:0,0,0,0.4");
}

static void test_what_is_not_a_region_is_a_usage_error(void **state)
{
    (void)state;
    const char *wrong[] = {"",
                           "al",
                           "all:",
                           "box",
                           "box:1,2,3",
                           "box:1,2,3,4,5,6,7",
                           "near:1,2,nan",
                           "sphere:0,0,0,-1",
                           "mesh:",
                           "mesh:-"};
    fem_error err;
    for (size_t i = 0, count = 0; i < FEM_COUNT(wrong); i++)
        FAIL_UNLESS(count_in(&count, wrong[i], false, &err) == FEM_USAGE, "%s", wrong[i]);
}

static void test_the_border_stays_thin_far_from_the_origin(void **state)
{
    (void)state;
    fem_error err;
    fem_region region;
    EXPECT_OK(fem_region_read(&region, "box:5e6,0,0,5000000.1,1,1", &err));
    EXPECT(fem_region_contains(&region, fem_vec(nextafter(5000000.1, 1e7), 0, 0), 1e-6));
    EXPECT(!fem_region_contains(&region, fem_vec(5000000.10001, 0, 0), 1));
}

static void test_a_region_stands_for_a_point_of_a_rigid_body(void **state)
{
    (void)state;
    const fem_aabb bounds = {{{-1, -1, -1}}, {{1, 1, 1}}};
    fem_error err;
    fem_region region;
    fem_vec3 point;
    EXPECT_OK(fem_region_read(&region, "box:0.5,-9,-9,9,9,99", &err));
    EXPECT_OK(fem_region_point(&point, &region, bounds, &err));
    EXPECT_NEAR_VEC(point, fem_vec(0.75, 0, 0), 0);
    EXPECT_OK(fem_region_read(&region, "sphere:1.5,0,0,0.5", &err));
    EXPECT_OK(fem_region_point(&point, &region, bounds, &err));
    EXPECT_NEAR_VEC(point, fem_vec(1.5, 0, 0), 0);
    const char *outside[] = {"box:2,0,0,3,1,1", "sphere:2,2,2,1.5"};
    for (size_t i = 0; i < FEM_COUNT(outside); i++) {
        EXPECT_OK(fem_region_read(&region, outside[i], &err));
        EXPECT_FAILURE(fem_region_point(&point, &region, bounds, &err), FEM_BAD_INPUT, "is empty");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_kind_holds_what_it_should_and_its_border),
        cmocka_unit_test(test_an_empty_region_gives_the_bounds),
        cmocka_unit_test(test_what_is_not_a_region_is_a_usage_error),
        cmocka_unit_test(test_the_border_stays_thin_far_from_the_origin),
        cmocka_unit_test(test_a_region_stands_for_a_point_of_a_rigid_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
