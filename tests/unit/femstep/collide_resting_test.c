/* Shapes that touch: stacks, sliding, fresh fragments and cracks. */
#include "base/rotation.h"
#include "collide_fixtures.h"
#include "common/testing.h"

static const fem_vec3 CUBE = {{0.1, 0.1, 0.1}}, UP = {{0, 1, 0}};

/* Whether the contacts on shape 1 stop it from tipping in any direction about `pivot`. */
static bool is_supported(const test_scene *scene, fem_vec3 pivot, fem_mat3 frame, double span)
{
    for (int k = 0; k < 8; k++) {
        fem_vec3 direction =
            fem_mat_apply(frame, fem_vec(cos(k * FEM_PI / 4), 0, sin(k * FEM_PI / 4)));
        double max = 0;
        for (size_t i = 0; i < scene->contacts.count; i++)
            max = fem_max(
                max, fem_dot(direction, fem_sub(scene->contacts.items[i].sides[0].point, pivot)));
        if (max < span)
            return false;
    }
    return true;
}

static void test_equal_blocks_stack_on_upright_contacts(void **state)
{
    (void)state;
    fem_random random = {1};
    for (int trial = 0; trial < 40 * BLOCK_FORMS * BLOCK_FORMS; trial++) {
        int lower = trial % BLOCK_FORMS, upper = trial / BLOCK_FORMS % BLOCK_FORMS;
        int round = trial / (BLOCK_FORMS * BLOCK_FORMS);
        double noise = round < 2 ? 0 : round % 2 ? 1e-4 : 6e-4;
        fem_vec3 offset = test_random_vector(&random, noise);
        offset.x += round % 5 == 4 ? 0.05 : 0;
        test_scene scene = {0};
        scene_block(&scene, lower, CUBE, ZERO);
        scene_block(&scene, upper, CUBE, fem_add_scaled(offset, 0.2, UP))->rotation =
            fem_rotation_from_vector(test_random_vector(&random, 2 * noise));
        fem_mat3 frame = round > 0 ? random_rotation(&random) : fem_mat_identity();
        scene_transform(&scene, frame, ZERO);

        size_t count = scene_find(&scene);
        bool soft = lower == AS_SOFT_MESH || upper == AS_SOFT_MESH;
        FAIL_UNLESS(count >= 4 && count <= (soft ? 45U : 9U), "trial %d: %zu", trial, count);
        for (size_t i = 0; i < count; i++) {
            const sim_contact_point *contact = &scene.contacts.items[i];
            FAIL_UNLESS(fem_dot(contact_push(contact, 1), fem_mat_apply(frame, UP)) > 0.9999,
                        "trial %d: contact %zu leans", trial, i);
            EXPECT_NEAR(contact->gap, offset.y, noise / 2 + 1e-12);
        }
        fem_vec3 pivot = fem_mat_apply(frame, fem_vec(offset.x / 2, 0.1, 0));
        FAIL_UNLESS(is_supported(&scene, pivot, frame, 0.05), "trial %d tips", trial);
        scene_free(&scene);
    }
}

static void test_feature_ids_survive_a_small_move(void **state)
{
    (void)state;
    fem_random random = {2};
    for (int form = 0; form < BLOCK_FORMS; form++) {
        test_scene scene = {0};
        scene_block(&scene, form, CUBE, ZERO);
        sim_shape *top = scene_block(&scene, form, CUBE, fem_vec(0, 0.2, 0));
        size_t count = scene_find(&scene);
        sim_contact_point *first = fem_copy(scene.contacts.items, count, sizeof *first);
        for (int trial = 0; trial < 20; trial++) {
            top->origin = fem_add_scaled(test_random_vector(&random, 2e-5), 0.2, UP);
            top->rotation = fem_rotation_from_vector(test_random_vector(&random, 5e-5));
            assert_int_equal(scene_find(&scene), count);
            for (size_t i = 0; i < count; i++)
                FAIL_UNLESS(scene.contacts.items[i].feature == first[i].feature, "form %d", form);
        }
        fem_free(first);
        scene_free(&scene);
    }
}

static void test_shapes_slide_over_tiles_and_inner_edges(void **state)
{
    (void)state;
    for (int trial = 0; trial < 3 * (BLOCK_FORMS + 1) * (BLOCK_FORMS + 1); trial++) {
        int ground = trial % (BLOCK_FORMS + 1),
            slider = trial / (BLOCK_FORMS + 1) % (BLOCK_FORMS + 1);
        int round = trial / ((BLOCK_FORMS + 1) * (BLOCK_FORMS + 1));
        test_scene scene = {0};
        fem_vec3 start = fem_vec(0, 0.1 - 5e-5, 0), velocity = fem_vec(pow(3, round) / 3, 0, 0);
        sim_shape *shape = slider == BLOCK_FORMS ? scene_sphere(&scene, 0.1, start)
                                                 : scene_block(&scene, slider, CUBE, start);
        shape->velocity = velocity;
        for (int i = 0; i < 10 && ground < BLOCK_FORMS; i++)
            scene_block(&scene, ground, CUBE, fem_vec(0.2 * i, -0.1, 0))->passive = true;
        if (ground == BLOCK_FORMS)
            scene_mesh(&scene, soup_sheet(2, 20), ZERO, false)->passive = true;
        scene_simulate(&scene, 30, 9.81);
        FAIL_UNLESS(fem_distance(shape->velocity, velocity) < 0.01 &&
                        fabs(shape->origin.y - 0.1) < 3e-4,
                    "trial %d: speed %g, height %g", trial, shape->velocity.x, shape->origin.y);
        scene_free(&scene);
    }
}

static void test_a_corner_holds_from_three_sides(void **state)
{
    (void)state;
    for (int form = 0; form <= BLOCK_FORMS; form++) {
        test_scene scene = {0};
        fem_vec3 start = fem_vec(-0.401, -0.401, -0.401);
        if (form == BLOCK_FORMS)
            scene_sphere(&scene, 0.1, start);
        else
            scene_block(&scene, form, CUBE, start);
        test_soup room = soup_block(fem_vec(-0.5, 0.5, 0.5), 3); /* mirrored, so inside out */
        scene_mesh(&scene, room, ZERO, false);
        int planes = 0;
        for (size_t i = scene_find(&scene); i-- > 0;) {
            EXPECT_NEAR(scene.contacts.items[i].gap, -0.001, 1e-9);
            for (int k = 0; k < 3; k++)
                planes |= (contact_push(&scene.contacts.items[i], 0).at[k] > 0.999) << k;
        }
        assert_int_equal(planes, 7);
        scene_free(&scene);
    }
}

static void test_new_fragments_neither_interlock_nor_penetrate(void **state)
{
    (void)state;
    fem_random random = {3};
    for (int trial = 0; trial < 12; trial++) {
        test_scene scene = {0};
        fem_vec3 seeds[30];
        for (size_t i = 0; i < FEM_COUNT(seeds); i++)
            seeds[i] = test_random_vector(&random, 0.15);
        for (size_t i = 0; i < FEM_COUNT(seeds); i++)
            scene_mesh(&scene, soup_fragment(seeds, FEM_COUNT(seeds), i, 0.15),
                       test_random_vector(&random, trial < 4 ? 0 : 3e-5), trial % 2);
        EXPECT(scene_find(&scene) > 300);
        FAIL_UNLESS(scene_min_gap(&scene, 0) > -2e-4, "trial %d penetrates", trial);
        /* Every face parts if each cell flies away from the middle as its seed does. */
        for (size_t i = 0; i < scene.count; i++)
            scene.shapes[i].velocity = seeds[i];
        FAIL_UNLESS(scene_min_gap(&scene, 1) > -2e-4, "trial %d locks", trial);

        size_t leaning = 0;
        for (size_t i = 0; i < scene.contacts.count; i++) {
            const sim_contact_point *t = &scene.contacts.items[i];
            fem_vec3 plane = fem_unit(fem_sub(seeds[t->sides[0].shape], seeds[t->sides[1].shape]));
            leaning += t->gap < 1e-4 && fem_dot(plane, t->normal) < 0.995;
        }
        FAIL_UNLESS(leaning <= scene.contacts.count / 100, "trial %d: %zu of %zu lean", trial,
                    leaning, scene.contacts.count);
        scene_free(&scene);
    }
}

/* Two blocks side by side, joined below y = 0 and cracked above. `sides` gets -1 or 1 by vertex. */
static test_soup cracked_block(double sides[])
{
    test_soup soup = {0};
    for (int half = -1; half <= 1; half += 2) {
        test_soup block = soup_block(CUBE, 4);
        for (size_t i = 0; i < block.count; i += 3) {
            fem_vec3 sum = fem_add(block.items[i], fem_add(block.items[i + 1], block.items[i + 2]));
            for (size_t k = 0; k < 3 && (half * sum.x > -0.299 || sum.y > 0); k++) {
                sides[soup.count] = half;
                FEM_PUSH(soup, fem_add(block.items[i + k], fem_vec(0.1 * half, 0, 0)));
            }
        }
        fem_free(block.items);
    }
    return soup;
}

static void test_a_crack_opens_freely_and_closes_on_its_sides(void **state)
{
    (void)state;
    static const double OPENINGS[] = {0, 1e-3, -1e-3, 0.005, -0.005, 0.3};
    for (size_t trial = 0; trial < FEM_COUNT(OPENINGS); trial++) {
        double sides[1200] = {0}, opening = OPENINGS[trial];
        test_scene scene = {0};
        scene_mesh(&scene, cracked_block(sides), ZERO, true)->self_collide = true;
        test_surface *surface = &scene.surfaces[0];
        for (size_t i = 0; i < surface->vertex_count; i++) {
            surface->velocities[i].x = sides[i] * fem_max(surface->vertices[i].y, 0);
            surface->vertices[i].x += opening * surface->velocities[i].x;
        }
        size_t count = scene_find(&scene);
        FAIL_UNLESS(opening > 0.1 ? count == 0 : count >= 10 && count <= 20, "%g: %zu", opening,
                    count);
        for (size_t i = 0; i < count; i++) {
            const sim_contact_point *contact = &scene.contacts.items[i];
            EXPECT_NEAR(contact->normal.x, sides[contact->sides[0].vertices[0]], 1e-3);
            EXPECT_NEAR(contact->gap, 2 * opening * contact->sides[0].point.y, 1e-5);
        }
        for (size_t i = 0; i < surface->vertex_count; i++)
            surface->velocities[i].x *= -100;
        scene_find(&scene);
        EXPECT(scene_min_gap(&scene, SCENE_STEP) < -0.2);
        scene_free(&scene);
    }
}

static void test_an_unfolded_body_does_not_touch_itself(void **state)
{
    (void)state;
    fem_vec3 seeds[] = {{{0, 0, 0}}, {{0.002, 1e-4, 0}}, {{-0.002, 1e-4, 0}}};
    test_soup soups[] = {soup_ball(0.02, 8), soup_lumpy_ball(0.1, 11), soup_sheet(0.1, 8),
                         soup_block(fem_vec(0.1, 5e-4, 0.1), 6), soup_fragment(seeds, 3, 0, 0.05)};
    for (size_t i = 0; i < FEM_COUNT(soups); i++) {
        test_scene scene = {0};
        scene_mesh(&scene, soups[i], ZERO, true)->self_collide = true;
        FAIL_UNLESS(scene_find(&scene) == 0, "surface %zu", i);
        scene_free(&scene);
    }
}

static void test_a_bar_bent_into_a_ring_meets_itself(void **state)
{
    (void)state;
    test_scene scene = {0};
    scene_mesh(&scene, soup_block(fem_vec(0.5, 0.02, 0.02), 12), ZERO, true)->self_collide = true;
    for (size_t i = 0; i < scene.surfaces[0].vertex_count; i++) {
        fem_vec3 *p = &scene.surfaces[0].vertices[i];
        double angle = 2.002 * FEM_PI * p->x, radius = 0.16 + p->y;
        *p = fem_vec(radius * sin(angle), radius * cos(angle), p->z);
    }
    EXPECT(scene_find(&scene) >= 100);
    for (size_t i = 0; i < scene.contacts.count; i++) {
        EXPECT_NEAR(fabs(scene.contacts.items[i].normal.x), 1, 1e-3);
        EXPECT_NEAR(scene.contacts.items[i].gap, -0.001, 2e-4);
    }
    scene_free(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_equal_blocks_stack_on_upright_contacts),
        cmocka_unit_test(test_feature_ids_survive_a_small_move),
        cmocka_unit_test(test_shapes_slide_over_tiles_and_inner_edges),
        cmocka_unit_test(test_a_corner_holds_from_three_sides),
        cmocka_unit_test(test_new_fragments_neither_interlock_nor_penetrate),
        cmocka_unit_test(test_a_crack_opens_freely_and_closes_on_its_sides),
        cmocka_unit_test(test_an_unfolded_body_does_not_touch_itself),
        cmocka_unit_test(test_a_bar_bent_into_a_ring_meets_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
