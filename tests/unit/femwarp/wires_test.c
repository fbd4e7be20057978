#include "base/rotation.h"
#include "command.h"
#include "deformers/curve.h"

#define STRAIGHT "wire\nradius 0.5\nrest\n-1 0 0\n0 0 0\n1 0 0\n"
#define WAVE "-0.9 0 0\n-0.3 0.15 0.05\n0.3 -0.05 0\n0.9 0.1 -0.1\n"

static chain chain_of(const char *text)
{
    chain c = {0};
    add_file(&c, "wire", text);
    return c;
}

static void test_an_unmoved_wire_changes_nothing(void **state)
{
    (void)state;
    chain c = chain_of("radius 2\nrest\n" WAVE "moved\n" WAVE "wire\nclosed\nradius 1\n" WAVE);
    fem_random random = {1};
    for (int trial = 0; trial < 300; trial++) {
        fem_vec3 p = test_random_vector(&random, 1);
        EXPECT_NEAR_VEC(chain_move(&c, p, 1, NULL), p, 0);
    }
    chain_free(&c);
}

/* The wire is lifted, given a quarter turn about z, and scales by 1.5. */
static void test_a_straight_wire_matches_the_formula(void **state)
{
    (void)state;
    chain c = chain_of(STRAIGHT "scale 1.5\nmoved\n0 -1 0.2\n0 1 0.2\n");
    fem_random random = {2};
    for (int trial = 0; trial < 1000; trial++) {
        fem_vec3 p = test_random_vector(&random, 0.6);
        p.x *= 3;
        fem_vec3 foot = fem_vec(fem_clamp(p.x, -1, 1), 0, 0), arm = fem_sub(p, foot);
        double d = fem_length(arm) / 0.5, f = d < 1 ? pow(d * d - 1, 2) : 0;
        arm = fem_mat_apply(fem_rotation_from_vector(fem_vec(0, 0, f * FEM_PI / 2)),
                            fem_scale(arm, 1 + 0.5 * f));
        fem_vec3 q = fem_add_scaled(fem_add(foot, arm), f, fem_vec(-foot.x, foot.x, 0.2));
        EXPECT_NEAR_VEC(chain_move(&c, p, 1, NULL), d < 1 ? q : p, d < 1 ? 1e-10 : 0);
    }
    chain_free(&c);
}

static void test_a_curved_wire_carries_its_points_and_has_true_jacobians(void **state)
{
    (void)state;
    chain c =
        chain_of("radius 0.4\nrest\n" WAVE "moved\n-0.9 0 0\n-0.2 0.3 0\n0.3 0 0.2\n1 0.2 0\n");
    EXPECT_NEAR_VEC(chain_move(&c, fem_vec(-0.3, 0.15, 0.05), 1, NULL), fem_vec(-0.2, 0.3, 0),
                    1e-10);
    EXPECT_NEAR_VEC(chain_move(&c, fem_vec(0.9, 0.1, -0.1), 1, NULL), fem_vec(1, 0.2, 0), 1e-10);
    expect_true_jacobians(&c, 1, 1e-5);
    chain_free(&c);
}

static void test_the_nearest_point_is_as_near_as_any_sample(void **state)
{
    (void)state;
    fem_random random = {3};
    for (int shape = 0; shape < 12; shape++) {
        curve c = {.closed = shape % 2 && shape > 2};
        for (int p = 0; p <= shape; p++)
            FEM_PUSH(c.points, test_random_vector(&random, 1));
        curve_index(&c);
        for (int trial = 0; trial < 40; trial++) {
            fem_vec3 p = test_random_vector(&random, 1.2);
            double t = 0, least = HUGE_VAL;
            EXPECT(curve_nearest(&c, p, 10, &t));
            for (int i = 0; i <= 1000; i++)
                least = fem_min(least, fem_distance(curve_at(&c, i / 1000.0).point, p));
            /* Between two arms of the curve, the chords may pick the slightly further one. */
            curve_sample found = curve_at(&c, t);
            EXPECT(fem_distance(found.point, p) <= least + c.sag);
            EXPECT(t == 0 || t == 1 ||
                   fabs(fem_dot(fem_unit(found.tangent), fem_sub(found.point, p))) < 1e-9);
        }
        curve_free(&c);
    }
}

static void test_wires_blend_and_do_not_add_up(void **state)
{
    (void)state;
    const char *up = STRAIGHT "moved\n-1 0.2 0\n1 0.2 0\n";
    const char *back = "radius 0.5\nrest\n0 -1 0\n0 1 0\nmoved\n0 -1 0.1\n0 1 0.1\n";
    chain c = chain_of(up);
    add_file(&c, "wire", up);
    EXPECT_NEAR_VEC(chain_move(&c, fem_vec(0, 0, 0), 1, NULL), fem_vec(0, 0.2, 0), 1e-12);
    chain_free(&c);
    c = chain_of(up);
    add_file(&c, "wire", back);
    EXPECT_NEAR_VEC(chain_move(&c, fem_vec(0, 0, 0), 1, NULL), fem_vec(0, 0.8 * 0.2, 0.2 * 0.1),
                    1e-12);
    EXPECT_NEAR_VEC(chain_move(&c, fem_vec(0.8, 0, 0), 1, NULL), fem_vec(0.8, 0.2, 0), 1e-12);
    chain_free(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_unmoved_wire_changes_nothing),
        cmocka_unit_test(test_a_straight_wire_matches_the_formula),
        cmocka_unit_test(test_a_curved_wire_carries_its_points_and_has_true_jacobians),
        cmocka_unit_test(test_the_nearest_point_is_as_near_as_any_sample),
        cmocka_unit_test(test_wires_blend_and_do_not_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
