#include "base/rotation.h"
#include "command.h"

static fem_vec3 after(const char *name, const char *value, fem_vec3 point)
{
    chain c = {0};
    add_option(&c, name, value);
    prepare(&c);
    point = chain_move(&c, point, 1, NULL);
    chain_free(&c);
    return point;
}

static void test_twist_and_taper_match_their_formulas(void **state)
{
    (void)state;
    static const char *const twists[] = {"x,70", "y,70", "Z,70"};
    static const char *const tapers[] = {"x,-0.4", "y,-0.4", "z,-0.4"};
    fem_random random = {1};
    for (int trial = 0; trial < 300; trial++) {
        int axis = trial % 3;
        fem_vec3 p = test_random_vector(&random, 2), turn = {0};
        turn.at[axis] = 70 * FEM_PI / 180 * p.at[axis];
        EXPECT_NEAR_VEC(after("twist", twists[axis], p),
                        fem_mat_apply(fem_rotation_from_vector(turn), p), 1e-13);
        fem_vec3 tapered = fem_scale(p, 1 - 0.4 * p.at[axis]);
        tapered.at[axis] = p.at[axis];
        EXPECT_NEAR_VEC(after("taper", tapers[axis], p), tapered, 1e-13);
    }
    EXPECT_NEAR_VEC(after("twist", "z,90", fem_vec(1, 0, 1)), fem_vec(0, 1, 1), 1e-15);
    EXPECT_NEAR_VEC(after("twist", "z,90,1,2", fem_vec(1, 0, 5)), fem_vec(0, 1, 5), 1e-15);
    EXPECT_NEAR_VEC(after("twist", "z,90,1,2", fem_vec(1, 0, 0.5)), fem_vec(1, 0, 0.5), 0);
}

/* Barr's equations for a bend along y, as he gives them. */
static void test_bend_matches_its_formula(void **state)
{
    (void)state;
    const double k = 50 * FEM_PI / 180, low = -0.5, high = 0.8;
    fem_random random = {2};
    for (int trial = 0; trial < 300; trial++) {
        fem_vec3 p = test_random_vector(&random, 2);
        double held = fem_clamp(p.y, low, high), s = sin(k * held), c = cos(k * held);
        fem_vec3 bent = fem_vec(p.x, -s * (p.z - 1 / k) + c * (p.y - held),
                                c * (p.z - 1 / k) + 1 / k + s * (p.y - held));
        EXPECT_NEAR_VEC(after("bend", "y,z,50,-0.5,0.8", p), bent, 1e-13);
        EXPECT_NEAR_VEC(after("bend", "y,0", p), p, 0);
        EXPECT_NEAR_VEC(after("bend", "y,1e-9", p), p, 1e-10);
    }
    EXPECT_NEAR_VEC(after("bend", "y,90", fem_vec(0, 1, 0)), fem_vec(2 / FEM_PI, 2 / FEM_PI, 0),
                    1e-15);
}

static void test_deformers_apply_in_order_with_true_jacobians(void **state)
{
    (void)state;
    chain c = {0};
    add_option(&c, "twist", "y,80,-0.7,0.4");
    add_option(&c, "bend", "x,z,30,0.1,0.9");
    add_option(&c, "taper", "z,0.3");
    prepare(&c);
    fem_vec3 p = fem_vec(0.5, 0.3, -0.6);
    EXPECT_NEAR_VEC(chain_move(&c, p, 1, NULL),
                    after("taper", "z,0.3",
                          after("bend", "x,z,30,0.1,0.9", after("twist", "y,80,-0.7,0.4", p))),
                    0);
    expect_true_jacobians(&c, 1, 1e-8);
    expect_true_jacobians(&c, 0.3, 1e-8);
    chain_free(&c);
}

static void test_a_region_fades_smoothly_and_keeps_a_twist_round(void **state)
{
    (void)state;
    static const char *const twists[] = {"y,120@sphere:0,0.5,0,0.3", "y,120@near:0,0.5,0",
                                         "y,120@box:-0.1,0.3,-0.1,0.1,0.7,0.1"};
    for (size_t i = 0; i < FEM_COUNT(twists); i++) {
        chain c = {0};
        add_option(&c, "twist", twists[i]);
        add_option(&c, "falloff", "0.6");
        prepare(&c);
        expect_true_jacobians(&c, 0.8, 1e-7);
        for (int step = 0; step < 100; step++) {
            fem_vec3 p = fem_vec(0.012 * step, 0.5, 0), q = chain_move(&c, p, 1, NULL);
            EXPECT_NEAR(hypot(q.x, q.z), p.x, 1e-14);
            if (p.x > 0.9)
                EXPECT_NEAR_VEC(q, p, 0);
            if (p.x < 0.1 && i != 1)
                EXPECT_NEAR_VEC(q, after("twist", "y,120", p), 0);
        }
        chain_free(&c);
    }
}

static void test_normals_stay_square_to_the_surface(void **state)
{
    (void)state;
    chain c = {0};
    add_option(&c, "twist", "y,100");
    add_option(&c, "taper", "x,0.5");
    prepare(&c);
    warp w = {&c, 1, true, fem_rotation_from_vector(fem_vec(1, 2, 3)), fem_vec(0.1, 0, 0.2)};
    fem_random random = {4};
    for (int trial = 0; trial < 100; trial++) {
        fem_vec3 p = test_random_vector(&random, 0.8), n = fem_unit(test_random_vector(&random, 1));
        fem_vec3 u = fem_perpendicular(n);
        fem_vec3 at[] = {p, fem_add_scaled(p, 1e-7, u), fem_add_scaled(p, 1e-7, fem_cross(n, u))};
        float normals[3][3] = {{0}};
        fem_to_floats(normals[0], n);
        warp_points(&w, at, normals, 3, &(warp_counts){0});
        EXPECT_NEAR_VEC(fem_from_floats(normals[0]),
                        fem_unit(fem_cross(fem_sub(at[1], at[0]), fem_sub(at[2], at[0]))), 1e-6);
    }
    chain_free(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_twist_and_taper_match_their_formulas),
        cmocka_unit_test(test_bend_matches_its_formula),
        cmocka_unit_test(test_deformers_apply_in_order_with_true_jacobians),
        cmocka_unit_test(test_a_region_fades_smoothly_and_keeps_a_twist_round),
        cmocka_unit_test(test_normals_stay_square_to_the_surface),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
