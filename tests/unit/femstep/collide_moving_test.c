/* Shapes that fly, spin or start inside each other, judged by brute force. */
#include "base/rotation.h"
#include "collide_fixtures.h"
#include "common/testing.h"

enum { SPHERE = BLOCK_FORMS, MESH_BALL, LUMP, KIND_COUNT };

static sim_shape *add_kind(test_scene *scene, int kind, double size, fem_vec3 origin)
{
    if (kind == SPHERE)
        return scene_sphere(scene, size, origin);
    if (kind < BLOCK_FORMS)
        return scene_block(scene, kind, fem_vec(size, size, size), origin);
    return scene_mesh(scene, kind == LUMP ? soup_lumpy_ball(size, 5) : soup_ball(size, 3), origin,
                      false);
}

static void add_plate(test_scene *scene, int form)
{
    sim_shape *plate = form < BLOCK_FORMS ? scene_block(scene, form, fem_vec(3, 0.005, 3), ZERO)
                                          : scene_mesh(scene, soup_sheet(3, 9), ZERO, false);
    plate->passive = true;
}

static void test_nothing_passes_a_thin_plate_at_50_m_s(void **state)
{
    (void)state;
    fem_random random = {1};
    for (int trial = 0; trial < 10 * KIND_COUNT * (BLOCK_FORMS + 1); trial++) {
        int kind = trial % KIND_COUNT, round = trial / (KIND_COUNT * (BLOCK_FORMS + 1));
        test_scene scene = {0};
        fem_vec3 start = fem_vec(0, fem_random_between(&random, 0.1, 0.8), 0);
        sim_shape *shape = add_kind(&scene, kind, 0.05, start);
        shape->velocity =
            fem_add(fem_vec(0, -50, 0), test_random_vector(&random, round > 4 ? 15 : 0));
        shape->rotation = round > 0 ? random_rotation(&random) : fem_mat_identity();
        add_plate(&scene, trial / KIND_COUNT % (BLOCK_FORMS + 1));
        size_t count = scene_find(&scene);
        FAIL_UNLESS(count <= (kind == AS_SOFT_MESH ? 100U : 30U), "trial %d: %zu", trial, count);
        scene_simulate(&scene, 1, 0);
        FAIL_UNLESS(shape->origin.y > 0, "trial %d: at %g", trial, shape->origin.y);
        scene_free(&scene);
    }
}

static void test_a_near_miss_is_not_deflected(void **state)
{
    (void)state;
    fem_random random = {2};
    for (int trial = 0; trial < 8 * KIND_COUNT * KIND_COUNT; trial++) {
        test_scene scene = {0};
        double tops[2] = {0.1, 0.1};
        for (int i = 0; i < 2; i++) {
            int kind = i ? trial % KIND_COUNT : trial / KIND_COUNT % KIND_COUNT;
            sim_shape *shape = add_kind(&scene, kind, 0.1, ZERO);
            if (trial >= KIND_COUNT * KIND_COUNT)
                shape->rotation = random_rotation(&random);
            tops[i] = kind == SPHERE ? 0.1 : 0;
            for (size_t v = 0; v < scene.surfaces[i].vertex_count; v++)
                tops[i] = fem_max(tops[i], (i ? -1 : 1) * fem_dot(shape->rotation.row[1],
                                                                  scene.surfaces[i].vertices[v]));
        }
        double distance = fem_random_between(&random, 0, 0.5);
        scene.shapes[1].origin = fem_vec(-distance, tops[0] + tops[1] + 5e-4, 0);
        scene.shapes[1].velocity.x = trial % 2 ? 50 : 5;
        scene_transform(&scene, random_rotation(&random), ZERO);
        scene_find(&scene);
        double gap = scene_min_gap(&scene, SCENE_STEP);
        FAIL_UNLESS(gap > -3e-4, "trial %d: %g", trial, gap);
        scene_free(&scene);
    }
}

static void test_random_collisions_end_without_overlap(void **state)
{
    (void)state;
    fem_random random = {3};
    for (int trial = 0; trial < 4 * KIND_COUNT * KIND_COUNT; trial++) {
        test_scene scene = {0};
        fem_vec3 direction = fem_unit(test_random_vector(&random, 1));
        for (int i = 0; i < 2; i++) {
            int kind = i ? trial % KIND_COUNT : trial / KIND_COUNT % KIND_COUNT;
            sim_shape *shape =
                add_kind(&scene, kind, 0.1 - 0.03 * i, fem_scale(direction, 0.3 * i));
            shape->rotation = random_rotation(&random);
            shape->spin = test_random_vector(&random, 0.5);
            shape->velocity =
                fem_add_scaled(test_random_vector(&random, 0.04), -0.3 * i, direction);
        }
        for (int step = 0; step < 60 && (step == 0 || scene.contacts.count == 0); step++)
            scene_simulate(&scene, 1, 0);
        for (int step = 0; step < 3; step++) {
            scene_simulate(&scene, 1, 0);
            double depth = scene_overlap(&scene);
            FAIL_UNLESS(depth < 5e-4, "trial %d: %g deep", trial, depth);
        }
        scene_free(&scene);
    }
}

static void test_a_spinning_rod_meets_a_post(void **state)
{
    (void)state;
    for (int trial = 0; trial < 3 * BLOCK_FORMS * (BLOCK_FORMS + 1); trial++) {
        int post = trial / BLOCK_FORMS % (BLOCK_FORMS + 1);
        int round = trial / (BLOCK_FORMS * (BLOCK_FORMS + 1));
        double turn = 0.25 + 0.5 * round;
        test_scene scene = {0};
        sim_shape *rod = scene_block(&scene, trial % BLOCK_FORMS, fem_vec(0.5, 0.01, 0.01), ZERO);
        fem_vec3 place = fem_vec(0.4 * cos(0.7 * turn), 0.4 * sin(0.7 * turn), 0);
        if (post == SPHERE)
            scene_sphere(&scene, 0.01, place);
        else
            scene_block(&scene, post, fem_vec(0.01, 0.01, 0.11), place);
        rod->spin.z = turn / SCENE_STEP;
        scene_find(&scene);
        FAIL_UNLESS(scene_min_gap(&scene, 0.7 * SCENE_STEP) < 0, "trial %d passes", trial);
        FAIL_UNLESS(scene_min_gap(&scene, 0.3 * SCENE_STEP) > 0, "trial %d is early", trial);
        scene_free(&scene);
    }
}

static void test_a_fast_wheel_is_not_thrown_up(void **state)
{
    (void)state;
    test_scene scene = {0};
    scene_floor(&scene);
    sim_shape *wheel = scene_mesh(&scene, soup_ball(0.1, 24), fem_vec(0, 0.1, 0), false);
    wheel->velocity.x = 3;
    wheel->spin.z = -30;
    scene_find(&scene);
    EXPECT_NEAR(scene_min_gap(&scene, SCENE_STEP), 0, 5e-4);
    scene_free(&scene);
}

static void test_shapes_flying_together_have_no_contacts(void **state)
{
    (void)state;
    test_scene scene = {0};
    for (int i = 0; i < 3 * KIND_COUNT; i++)
        add_kind(&scene, i % KIND_COUNT, 0.05, fem_vec(0.15 * i, 0, 0))->velocity.x = 300;
    assert_int_equal(scene_find(&scene), 0);
    scene_free(&scene);
}

static void test_a_ball_presses_the_soft_vertices_it_will_reach(void **state)
{
    (void)state;
    test_scene scene = {0};
    scene_sphere(&scene, 0.05, fem_vec(0.003, 0.16, 0.004))->velocity.y = -3;
    scene_mesh(&scene, soup_block(fem_vec(0.1, 0.1, 0.1), 10), ZERO, true);
    size_t count = scene_find(&scene);
    EXPECT(count >= 12 && count <= 50);
    for (size_t i = 0; i < count; i++) {
        const sim_contact_point *contact = &scene.contacts.items[i];
        fem_vec3 met = contact->sides[1].point;
        met.y += contact->gap / contact_push(contact, 0).y;
        if (met.y < 0.149) /* it is hit within the step */
            EXPECT_NEAR(scene_distance(&scene, 0, met), 0, 1e-5);
    }
    scene_free(&scene);
}

static void test_a_ball_that_skims_a_stiff_surface_meets_no_bump(void **state)
{
    (void)state;
    test_scene scene = {0};
    sim_shape *ball = scene_sphere(&scene, 0.05, fem_vec(-0.05, 0.16, 0.004));
    scene_mesh(&scene, soup_block(fem_vec(0.2, 0.1, 0.2), 20), ZERO, true);
    ball->velocity = fem_vec(5, -2, 0);
    EXPECT(scene_find(&scene) > 1);
    EXPECT_NEAR(scene_min_gap(&scene, SCENE_STEP), 0.01 - 2 * SCENE_STEP, 1e-9);
    ball->velocity.y = -0.01 / SCENE_STEP; /* as the solver leaves it */
    EXPECT_NEAR(scene_min_gap(&scene, SCENE_STEP), 0, 2e-4);
    scene_free(&scene);
}

static void test_shapes_that_start_inside_each_other_part(void **state)
{
    (void)state;
    fem_random random = {4};
    for (int trial = 0; trial < 5 * KIND_COUNT * KIND_COUNT; trial++) {
        int round = trial / (KIND_COUNT * KIND_COUNT);
        test_scene scene = {0};
        fem_vec3 offset =
            round < 2 ? fem_vec(0, 0.14 * round, 0) : test_random_vector(&random, 0.1);
        add_kind(&scene, trial / KIND_COUNT % KIND_COUNT, 0.1, ZERO);
        sim_shape *shape = add_kind(&scene, trial % KIND_COUNT, round == 4 ? 0.03 : 0.1, offset);
        shape->rotation = round < 2 ? fem_mat_identity() : random_rotation(&random);
        for (int step = 0; step < 90; step++) {
            scene_simulate(&scene, 1, 0);
            for (int i = 0; i < 2; i++) /* so that only the contacts of each step move them */
                scene.shapes[i].velocity = scene.shapes[i].spin = ZERO;
            if (scene_min_gap(&scene, 0) > -2e-4)
                break;
        }
        double depth = scene_overlap(&scene);
        FAIL_UNLESS(depth < 1e-3 && fem_distance(shape->origin, scene.shapes[0].origin) > 0.05,
                    "trial %d: %g deep", trial, depth);
        scene_free(&scene);
    }
}

static void test_a_thin_plate_pushes_one_way_only(void **state)
{
    (void)state;
    fem_random random = {5};
    for (int trial = 0; trial < 6 * BLOCK_FORMS * (BLOCK_FORMS + 1); trial++) {
        int round = trial / (BLOCK_FORMS * (BLOCK_FORMS + 1));
        double half = round % 2 ? 0.1 : 5e-4, sunk = round < 2 ? 3e-4 : 0.7 * half;
        test_scene scene = {0};
        int form = trial / BLOCK_FORMS % (BLOCK_FORMS + 1);
        fem_vec3 origin = fem_vec(0.02, half - sunk + (form < BLOCK_FORMS ? 5e-4 : 0), 0.03);
        scene_block(&scene, trial % BLOCK_FORMS, fem_vec(0.1, half, 0.1), origin)->rotation =
            fem_rotation_from_vector(
                fem_vec(0, round > 3 ? fem_random_between(&random, 0, 1) : 0, 0));
        if (form < BLOCK_FORMS)
            scene_block(&scene, form, fem_vec(0.5, 5e-4, 0.5), ZERO);
        else
            scene_mesh(&scene, soup_sheet(0.5, 9), ZERO, false);
        FAIL_UNLESS(scene_find(&scene) >= 3, "trial %d: too few", trial);
        for (size_t i = 0; i < scene.contacts.count; i++)
            FAIL_UNLESS(contact_push(&scene.contacts.items[i], 0).y > 0.999, "trial %d", trial);
        EXPECT_NEAR(scene_min_gap(&scene, 0), -sunk, 1e-9);
        scene_free(&scene);
    }
}

static void test_a_pile_stays_in_an_open_bowl(void **state)
{
    (void)state;
    fem_random random = {6};
    test_scene scene = {0};
    scene_mesh(&scene, soup_bowl(0.3, 5), ZERO, false)->passive = true;
    for (int i = 0; i < 2 * KIND_COUNT; i++) {
        int layer = i / 4;
        fem_vec3 place = fem_vec(0.14 * (i % 2) - 0.07, 0.14 * layer - 0.15, i & 2 ? 0.07 : -0.07);
        add_kind(&scene, i % KIND_COUNT, 0.04, place)->rotation = random_rotation(&random);
    }
    for (int step = 0; step < 240; step++) {
        scene_simulate(&scene, 1, 9.81);
        for (size_t i = 0; i < scene.count; i++) {
            scene.shapes[i].velocity = fem_scale(scene.shapes[i].velocity, 0.9);
            scene.shapes[i].spin = fem_scale(scene.shapes[i].spin, 0.8);
        }
    }
    for (size_t i = 1; i < scene.count; i++)
        EXPECT(fem_length(scene.shapes[i].origin) < 0.28);
    EXPECT_NEAR(scene_overlap(&scene), 0, 1e-3);
    scene_free(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nothing_passes_a_thin_plate_at_50_m_s),
        cmocka_unit_test(test_a_near_miss_is_not_deflected),
        cmocka_unit_test(test_random_collisions_end_without_overlap),
        cmocka_unit_test(test_a_spinning_rod_meets_a_post),
        cmocka_unit_test(test_a_fast_wheel_is_not_thrown_up),
        cmocka_unit_test(test_shapes_flying_together_have_no_contacts),
        cmocka_unit_test(test_a_ball_presses_the_soft_vertices_it_will_reach),
        cmocka_unit_test(test_a_ball_that_skims_a_stiff_surface_meets_no_bump),
        cmocka_unit_test(test_shapes_that_start_inside_each_other_part),
        cmocka_unit_test(test_a_thin_plate_pushes_one_way_only),
        cmocka_unit_test(test_a_pile_stays_in_an_open_bowl),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
