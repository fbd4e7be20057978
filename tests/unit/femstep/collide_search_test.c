/* Nothing is missed or made up: the searches against brute force, and on any threads. */
#include "base/thread_pool.h"
#include "collide/collider.h"
#include "collide_fixtures.h"
#include "common/testing.h"

enum { TRIALS = 300 };

static void test_the_broad_phase_misses_no_pair_of_any_sizes(void **state)
{
    (void)state;
    fem_random random = {1};
    test_scene scene = {0};
    for (int i = 0; i < 1500; i++) {
        double radius = 0.003 / fem_random_between(&random, 0.003, 1);
        sim_shape *shape = scene_sphere(&scene, radius, test_random_vector(&random, 1));
        shape->velocity = fem_add(fem_vec(200, 0, 0), test_random_vector(&random, i % 5 ? 1 : 30));
        shape->passive = i % 3 == 0;
    }
    size_t expected = 0;
    for (size_t i = 0; i < scene.count; i++)
        for (size_t j = 0; j < i; j++) {
            const sim_shape *a = &scene.shapes[i], *b = &scene.shapes[j];
            fem_vec3 apart = fem_sub(a->origin, b->origin),
                     speed = fem_sub(a->velocity, b->velocity);
            double time = fem_clamp(-fem_dot(apart, speed) / fem_dot(speed, speed), 0, SCENE_STEP);
            expected += !(a->passive && b->passive) &&
                        fem_length(fem_add_scaled(apart, time, speed)) <=
                            a->half_size.x + b->half_size.x + a->margin + b->margin;
        }
    EXPECT(expected > 500);
    assert_int_equal(scene_find(&scene), expected);
    scene_free(&scene);
}

static void test_points_are_located_as_by_brute_force(void **state)
{
    (void)state;
    fem_random random = {2};
    test_scene scene = {0};
    fem_indices scratch = {0};
    scene_mesh(&scene, soup_lumpy_ball(0.1, 7), ZERO, false);
    scene_mesh(&scene, soup_block(fem_vec(0.1, 0.1, 0.1), 4), ZERO, false);
    for (size_t trial = 0; trial < 1000; trial++) {
        const sim_collider *collider = scene.shapes[trial % 2].collider;
        fem_vec3 point = test_random_vector(&random, 0.12);
        if (trial % 4 == 1) /* in line with the block's vertices */
            point = fem_vec(point.x, 0.05 * round(point.y / 0.1), 0);
        double expected = scene_distance(&scene, trial % 2, point), distance = 0;
        sim_collider_closest(collider, point, 1e-3, &distance, &scratch);
        EXPECT_NEAR(distance, fabs(expected), 1e-12);
        EXPECT(sim_collider_contains(collider, point, &scratch) == (expected < 0));
    }
    fem_free(scratch.items);
    scene_free(&scene);
}

static void add_random_shape(test_scene *scene, fem_random *random, bool may_be_a_sphere)
{
    int kind = (int)fem_random_between(random, 0, may_be_a_sphere ? 9 : 8);
    bool soft = fem_random_between(random, 0, 1) < 0.3;
    fem_vec3 half = fem_add(fem_vec(0.06, 0.06, 0.06), test_random_vector(random, 0.055)), seeds[6];
    for (size_t i = 0; i < FEM_COUNT(seeds); i++)
        seeds[i] = test_random_vector(random, i == 0 ? 0 : 0.15);
    if (kind < BLOCK_FORMS)
        scene_block(scene, kind, half, ZERO);
    else if (kind == 8)
        scene_sphere(scene, half.x, ZERO);
    else
        scene_mesh(scene,
                   kind == 4   ? soup_ball(half.x, 3)
                   : kind == 5 ? soup_lumpy_ball(0.1, 4)
                   : kind == 6 ? soup_lumpy_ball(0.1, 9)
                               : soup_fragment(seeds, FEM_COUNT(seeds), 0, 0.1),
                   ZERO, soft);
    scene->shapes[scene->count - 1].rotation = random_rotation(random);
}

/* One shape is shot at another, stopped where the contacts say that it hits, then pushed on. */
static void test_hits_and_overlaps_agree_with_brute_force(void **state)
{
    (void)state;
    fem_random random = {3};
    for (int trial = 0; trial < TRIALS; trial++) {
        test_scene scene = {0};
        add_random_shape(&scene, &random, false);
        add_random_shape(&scene, &random, true);
        sim_shape *shot = &scene.shapes[1];
        fem_vec3 direction = fem_unit(test_random_vector(&random, 1));
        shot->origin = fem_scale(direction, -0.5);
        shot->velocity = fem_scale(direction, 0.5 / SCENE_STEP);
        FAIL_UNLESS(scene_find(&scene) > 0, "trial %d: no hit", trial);
        double early = 0, late = SCENE_STEP;
        for (int i = 0; i < 30; i++)
            *(scene_min_gap(&scene, (early + late) / 2) > 0 ? &early : &late) = (early + late) / 2;
        shot->origin = fem_add_scaled(shot->origin, early, shot->velocity);
        shot->velocity = ZERO;
        double depth = scene_overlap(&scene);
        FAIL_UNLESS(depth < 3e-4, "trial %d: the hit is %g late", trial, depth);
        scene_find(&scene);
        FAIL_UNLESS(scene_min_gap(&scene, 0) < 1e-3, "trial %d: the hit is early", trial);

        double push = trial % 3 == 0 ? 0.008 : 0.002;
        shot->origin = fem_add_scaled(shot->origin, push, direction);
        depth = scene_overlap(&scene);
        scene_find(&scene);
        double found = fem_max(-scene_min_gap(&scene, 0), 0);
        FAIL_UNLESS(found >= depth / 2 - 2e-4, "trial %d: %g of %g found", trial, found, depth);
        FAIL_UNLESS(found <= 2 * push + depth, "trial %d: %g made up", trial, found);
        scene_free(&scene);
    }
}

static void test_the_floor_meets_every_low_vertex_of_a_soft_body(void **state)
{
    (void)state;
    test_scene scene = {0};
    scene_floor(&scene);
    scene_block(&scene, AS_SOFT_MESH, fem_vec(0.1, 0.1, 0.1), fem_vec(0, 0.101, 0));
    assert_int_equal(scene_find(&scene), 25);
    scene.shapes[1].velocity.y = -50;
    assert_int_equal(scene_find(&scene), 25);
    EXPECT_NEAR(scene_min_gap(&scene, 0), 0.001, 1e-12);
    scene_free(&scene);
}

static bool same_contact(const sim_contact_point *a, const sim_contact_point *b)
{
    return a->feature == b->feature && a->gap == b->gap &&
           fem_distance(a->normal, b->normal) == 0 && a->sides[0].shape == b->sides[0].shape &&
           a->sides[1].shape == b->sides[1].shape &&
           fem_distance(a->sides[1].point, b->sides[1].point) == 0;
}

static void test_any_thread_count_finds_the_same_contacts(void **state)
{
    (void)state;
    fem_random random = {4};
    test_scene scene = {0};
    scene_floor(&scene);
    for (int i = 0; i < 60; i++) {
        add_random_shape(&scene, &random, true);
        sim_shape *shape = &scene.shapes[scene.count - 1];
        shape->origin = test_random_vector(&random, 0.5);
        shape->velocity = test_random_vector(&random, 2);
        shape->spin = test_random_vector(&random, 20);
        shape->self_collide = true;
    }
    for (int i = 0; i < 2; i++)
        scene_mesh(&scene, soup_block(fem_vec(0.1, 0.1, 0.1), 18), fem_vec(2, 0.199 * i, 0), true);
    EXPECT(scene_find(&scene) > 600);
    for (size_t count = 2; count <= 5; count += 3) {
        const fem_threads *threads = fem_thread_pool_start(count);
        sim_collision *collision = sim_collision_new();
        sim_contact_points contacts = {0};
        sim_collision_find(collision, &contacts, scene.shapes, scene.count, SCENE_STEP, threads);
        EXPECT(contacts.count == scene.contacts.count);
        for (size_t i = 0; i < contacts.count; i++)
            EXPECT(same_contact(&contacts.items[i], &scene.contacts.items[i]));
        fem_free(contacts.items);
        sim_collision_free(collision);
        fem_thread_pool_stop(threads);
    }
    scene_free(&scene);
}

static void test_broken_surfaces_and_states_do_no_harm(void **state)
{
    (void)state;
    fem_random random = {5};
    for (int trial = 0; trial < 200; trial++) {
        test_scene scene = {0};
        scene_floor(&scene);
        scene_sphere(&scene, 0.05, ZERO);
        for (int i = 0; i < 3; i++) {
            /* Triangles on a coarse grid: repeated, crossing, collinear, or none at all. */
            test_soup soup = {0};
            FEM_RESERVE(soup, 1);
            for (int k = 0; k < 3 * ((trial + 7 * i) % 20); k++) {
                fem_vec3 p = test_random_vector(&random, 1.4);
                FEM_PUSH(soup, fem_scale(fem_vec(round(p.x), round(p.y), round(p.z)), 0.05));
            }
            sim_shape *shape = scene_mesh(&scene, soup, ZERO, i > 0);
            shape->self_collide = true;
            shape->velocity = test_random_vector(&random, trial % 2);
        }
        test_surface *last = &scene.surfaces[4];
        for (size_t v = 0; v < last->vertex_count && trial % 5 < 2; v++)
            last->vertices[v] = trial % 5 == 0 ? ZERO : fem_vec(v == 0 ? NAN : 1e30, 0, 0);
        scene_find(&scene);
        scene_free(&scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_broad_phase_misses_no_pair_of_any_sizes),
        cmocka_unit_test(test_points_are_located_as_by_brute_force),
        cmocka_unit_test(test_hits_and_overlaps_agree_with_brute_force),
        cmocka_unit_test(test_the_floor_meets_every_low_vertex_of_a_soft_body),
        cmocka_unit_test(test_any_thread_count_finds_the_same_contacts),
        cmocka_unit_test(test_broken_surfaces_and_states_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
