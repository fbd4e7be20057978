/* Frames made by hand, against closed forms. */
#include "common/block.h"
#include "common/recording.h"
#include "common/testing.h"
#include "import/region.h"
#include "measure.h"

/* A bar of 2 x 1 x 1 m and 2000 kg at (5000, 0, 0), and a ball of radius 0.5 and 10 kg at 0. */
typedef struct {
    fem_pool pool;
    fem_scene scene;
    fem_playback playback;
    selected_bodies list;
    fem_frame frame;
} fixture;

static void open_fixture(fixture *set, const char *name, const char *region_text)
{
    fem_error err;
    fem_region region;
    *set = (fixture){0};
    fem_mesh mesh = test_block_mesh(4, 2, 2, 0.5, &set->pool);
    fem_body bar = test_solid_body("bar", &mesh);
    test_set_material(&bar, "linear", (fem_material){.young = 1e6, .density = 1000});
    fem_body_put(
        &bar, &fem_placement_chunk,
        &(fem_placement){.rotation = fem_mat_identity(), .translation = fem_vec(5000, 0, 0)});
    FEM_PUSH(set->scene.bodies, bar);
    FEM_PUSH(set->scene.bodies, test_ball_body("ball", 0.5, 10));
    fem_scene_set_run(&set->scene, &(fem_run){.fps = 60, .gravity = fem_vec(0, -10, 0)});
    EXPECT_OK(fem_playback_start(&set->playback, &set->scene, &err));
    EXPECT_OK(fem_region_read(&region, region_text, &err));
    EXPECT_OK(selected_bodies_find(&set->list, &set->playback, name, &region, &err));
    set->frame = test_still_frame(&set->playback, &set->pool);
}

/* Measures the frame, and frees the fixture. */
static measurement measure_and_free(fixture *set)
{
    fem_error err;
    EXPECT_OK(test_apply(&set->playback, &fem_frame_layout, &set->frame, &err));
    measurement values = measure(&set->list, &set->playback, ~0U, fem_vec(0, 0, 0));
    selected_bodies_free(&set->list);
    fem_playback_free(&set->playback);
    fem_scene_free(&set->scene);
    fem_pool_free(&set->pool);
    return values;
}

static void test_a_rolling_ball(void **state)
{
    (void)state;
    fixture set;
    open_fixture(&set, "ball", "all");
    set.frame.poses[1] =
        (fem_pose){fem_mat_rows(fem_vec(0.6, -0.8, 0), fem_vec(0.8, 0.6, 0), fem_vec(0, 0, 1)),
                   fem_vec(3, 0.5, 0), fem_vec(2, 0, 0), fem_vec(0, 0, -4)};
    measurement got = measure_and_free(&set);
    EXPECT_NEAR(got.kinetic, 0.7 * 10 * 4, 1e-12);
    EXPECT_NEAR(got.potential, 50, 1e-12);
    EXPECT_NEAR(got.energy, 78, 1e-12);
    EXPECT_NEAR(got.speed_max, 4, 1e-12);
    EXPECT_NEAR_VEC(got.angular_momentum, fem_vec(0, 0, -4), 1e-12);
    EXPECT_NEAR_VEC(got.displacement, fem_vec(3, 0.5, 0), 0);
    EXPECT(got.ymin == 0 && got.pieces == 1 && got.mass == 10);
}

static void test_two_bodies_orbit_their_common_centre(void **state)
{
    (void)state;
    fixture set;
    open_fixture(&set, NULL, "all");
    set.frame.poses[1].translation = fem_vec(5004, 0.5, 0.5);
    set.frame.poses[1].velocity = fem_vec(0, 7, 0);
    set.frame.reports[0] =
        (fem_report){.floor_force = fem_vec(0, 1, 0), .iterations = 3, .penetration = 0.25};
    set.frame.reports[1] =
        (fem_report){.floor_force = fem_vec(0, 2, 0), .iterations = 2, .penetration = 0.5};
    measurement got = measure_and_free(&set);
    EXPECT_NEAR_VEC(got.centre, fem_vec(5001 + 3 * 10 / 2010.0, 0.5, 0.5), 1e-11);
    EXPECT_NEAR_VEC(got.momentum, fem_vec(0, 70, 0), 1e-12);
    EXPECT_NEAR_VEC(got.angular_momentum, fem_vec(0, 0, 2000 * 10 / 2010.0 * 3 * 7), 1e-8);
    EXPECT_NEAR(got.volume, 2 + FEM_PI / 6, 1e-11);
    EXPECT(got.pieces == 2 && got.report.floor_force.y == 3 && got.report.iterations == 3 &&
           got.report.penetration == 0.5);
}

static measurement stretch(const char *region, double strain)
{
    fixture set;
    open_fixture(&set, "bar", region);
    for (size_t n = 0; n < set.frame.node_count; n++)
        set.frame.displacements[n][0] =
            (float)(strain * set.playback.states[0].topology.mesh.nodes[n].x);
    return measure_and_free(&set);
}

static void test_a_stretched_bar_and_its_regions(void **state)
{
    (void)state;
    measurement whole = stretch("all", 0.125), left = stretch("box:0,0,0,0.5,1,1", 0.125),
                right = stretch("box:1,0,0,2,1,1", 0.125);
    EXPECT_NEAR(whole.elastic, 1e6 * 0.125 * 0.125, 1e-2);
    EXPECT_NEAR(whole.stress_max, 125000, 0.1);
    EXPECT_NEAR(whole.volume, 2.25, 1e-11);
    EXPECT_NEAR(left.elastic + right.elastic, whole.elastic, 1e-8);
    EXPECT_NEAR(left.mass, 750, 1e-9);
    EXPECT_NEAR(left.volume, 0.75 * 1.125, 1e-11);
    EXPECT_NEAR(right.displacement.x, 1.5 * 0.125, 1e-15);
}

static void test_nanometres_show_kilometres_from_the_origin(void **state)
{
    (void)state;
    EXPECT_NEAR(stretch("near:2,0,0", 1e-9).displacement.x, 2e-9, 1e-15);
}

static void test_a_body_that_has_not_come_yet_is_left_out(void **state)
{
    (void)state;
    fixture set;
    open_fixture(&set, NULL, "all");
    set.frame.row_counts[0].present = 0;
    EXPECT(measure_and_free(&set).mass == 10);
    open_fixture(&set, "bar", "all");
    set.frame.row_counts[0].present = 0;
    set.frame.time = 2;
    measurement got = measure_and_free(&set);
    EXPECT(got.time == 2 && got.mass == 0 && got.ymin == 0 && got.centre.x == 0);
}

static void test_a_region_keeps_both_sides_of_a_crack(void **state)
{
    (void)state;
    fem_error err;
    fixture set;
    open_fixture(&set, "bar", "box:1,0,0,1,1,1");
    fem_split split = test_split_at(&set.playback, 1, &set.pool);
    EXPECT_OK(test_apply(&set.playback, &fem_split_layout, &split, &err));
    set.frame = test_still_frame(&set.playback, &set.pool);
    set.frame.poses[1].translation.y = -4;
    uint32_t tets[] = {0, 5};
    set.frame.plastic_count = set.frame.row_counts[0].plastic_count = 2;
    set.frame.plastic_tets = tets;
    set.frame.plastics = (fem_plastic[]){{.strain = 0.5F}, {.strain = 0.25F}};
    measurement got = measure_and_free(&set);
    EXPECT(got.pieces == 2 && got.displacement.y == -2 && got.plastic_max == 0.25);
    EXPECT_NEAR(got.mass, 500, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_rolling_ball),
        cmocka_unit_test(test_two_bodies_orbit_their_common_centre),
        cmocka_unit_test(test_a_stretched_bar_and_its_regions),
        cmocka_unit_test(test_nanometres_show_kilometres_from_the_origin),
        cmocka_unit_test(test_a_body_that_has_not_come_yet_is_left_out),
        cmocka_unit_test(test_a_region_keeps_both_sides_of_a_crack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
