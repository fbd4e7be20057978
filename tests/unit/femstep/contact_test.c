/* The contact solver, given its contacts by hand, against the closed forms of rigid spheres. */
#include "common/testing.h"
#include "world_fixture.h"

#include "solve/island_solver.h"

static const double RADIUS = 0.05, GRAVITY = 10;

enum { HEIGHT = 4, MAX_BALLS = 64 };

typedef struct {
    test_models models;
    sim_world *world;
    size_t count;
    sim_piece *pieces[MAX_BALLS];
    sim_contact contacts[MAX_BALLS];
} stack;

/* Puts a ball on the last, or on the floor to start a new column, with a contact between them. */
static sim_contact *add_ball(stack *s, double mass, fem_vec3 velocity)
{
    if (!s->world)
        s->world = test_world(&s->models.host, GRAVITY, false);
    fem_vec3 up = fem_vec(0, RADIUS, 0), point = fem_scale(up, 2 * (double)(s->count % HEIGHT));
    sim_body_id ball =
        test_add(s->world, test_ball(&s->models, mass, false), fem_add(point, up), velocity);
    s->pieces[ball] = s->world->bodies.items[ball]->pieces.items[0];
    s->contacts[ball] =
        (sim_contact){.sides = {{s->pieces[ball], .arm = fem_scale(up, -1)},
                                {ball % HEIGHT ? s->pieces[ball - 1] : NULL, .arm = up}},
                      .axes = fem_mat_rows(fem_vec(0, 1, 0), fem_vec(0, 0, 1), fem_vec(1, 0, 0)),
                      .point = point};
    return &s->contacts[s->count++];
}

static void solve(stack *s)
{
    FEM_ENTER(&s->world->arena);
    sim_settings settings = s->world->settings;
    settings.step_length = TEST_STEP;
    EXPECT(sim_island_solve(s->pieces, s->count, s->contacts, s->count, &settings, 0, TEST_STEP,
                            NULL, &s->world->stats)
               .converged);
}

static void release(stack *s)
{
    sim_world_destroy(s->world);
    test_models_free(&s->models);
}

static void each_contact_of_a_stack_bears_the_weight_above_it(void **state)
{
    (void)state;
    fem_random random = {1};
    for (int trial = 0; trial < 20; trial++) {
        stack s = {0};
        for (int i = 0; i < 4; i++)
            add_ball(&s, fem_random_between(&random, 0.2, 5), fem_vec(0, 0, 0));
        solve(&s);
        double weight = 0;
        for (int i = 4; i-- > 0;) {
            weight += GRAVITY * s.pieces[i]->mass;
            EXPECT(s.pieces[i]->contact_cache.count == 1);
            EXPECT_NEAR(s.pieces[i]->contact_cache.items->mean_force.y, weight, 2e-3 * weight);
            EXPECT_NEAR_VEC(s.pieces[i]->state.velocity, fem_vec(0, 0, 0), 2e-4);
        }
        release(&s);
    }
}

/* A heap is swept eight pairs at a time, and a single column row by row. */
static void columns_move_alike_in_a_heap_and_alone(void **state)
{
    (void)state;
    fem_random random = {3};
    stack heap = {0}, columns[MAX_BALLS / HEIGHT] = {0};
    for (int i = 0; i < MAX_BALLS; i++) {
        double mass = fem_random_between(&random, 1, 3),
               friction = fem_random_between(&random, 0, 1);
        fem_vec3 velocity = fem_vec(fem_random_between(&random, -0.5, 0.5), 0,
                                    fem_random_between(&random, -0.5, 0.5));
        add_ball(&heap, mass, velocity)->friction = friction;
        add_ball(&columns[i / HEIGHT], mass, velocity)->friction = friction;
    }
    solve(&heap);
    for (int c = 0; c < MAX_BALLS / HEIGHT; c++) {
        solve(&columns[c]);
        for (int i = 0; i < HEIGHT; i++) {
            const sim_piece_state *a = &heap.pieces[HEIGHT * c + i]->state,
                                  *b = &columns[c].pieces[i]->state;
            EXPECT_NEAR_VEC(a->velocity, b->velocity, 5e-3);
            EXPECT_NEAR_VEC(a->spin, b->spin, 5e-3 / RADIUS);
        }
        release(&columns[c]);
    }
    release(&heap);
}

/* Sliding, it slows by mu g. Once it rolls, it has 5/7 of its first speed. */
static void friction_stays_in_coulombs_cone_until_the_ball_rolls(void **state)
{
    (void)state;
    fem_random random = {2};
    for (int trial = 0; trial < 40; trial++) {
        stack s = {0};
        double angle = fem_random_between(&random, 0, 2 * FEM_PI),
               speed = fem_random_between(&random, 0.02, 0.6);
        fem_vec3 way = fem_vec(cos(angle), 0, sin(angle));
        double friction = fem_random_between(&random, 0.1, 1);
        add_ball(&s, 1, fem_scale(way, speed))->friction = friction;
        solve(&s);
        double left = fem_max(speed - friction * GRAVITY * TEST_STEP, 5 * speed / 7);
        EXPECT_NEAR_VEC(s.pieces[0]->state.velocity, fem_scale(way, left), 1e-4);
        EXPECT_NEAR(RADIUS * fem_length(s.pieces[0]->state.spin), 2.5 * (speed - left), 3e-4);
        release(&s);
    }
}

static void a_contact_lets_its_gap_close_and_never_pulls(void **state)
{
    (void)state;
    const struct {
        double gap, velocity, travel;
    } cases[] = {{0, 1, TEST_STEP - GRAVITY / 2 * TEST_STEP * TEST_STEP},
                 {0.1, -1, -TEST_STEP - GRAVITY / 2 * TEST_STEP * TEST_STEP},
                 {0.005, -3, -0.005}};
    for (size_t i = 0; i < FEM_COUNT(cases); i++) {
        stack s = {0};
        add_ball(&s, 1, fem_vec(0, cases[i].velocity, 0))->gap.x = cases[i].gap;
        solve(&s);
        EXPECT_NEAR(s.pieces[0]->state.centre.y - RADIUS, cases[i].travel, 1e-6);
        release(&s);
    }
}

static void restitution_gives_back_its_share_of_the_speed(void **state)
{
    (void)state;
    for (int tenths = 0; tenths <= 10; tenths += 2) {
        stack s = {0};
        add_ball(&s, 1, fem_vec(0, -2, 0))->restitution = tenths / 10.0;
        solve(&s);
        EXPECT_NEAR(s.pieces[0]->state.velocity.y, 2 * tenths / 10.0, 1e-3);
        release(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_contact_of_a_stack_bears_the_weight_above_it),
        cmocka_unit_test(columns_move_alike_in_a_heap_and_alone),
        cmocka_unit_test(friction_stays_in_coulombs_cone_until_the_ball_rolls),
        cmocka_unit_test(a_contact_lets_its_gap_close_and_never_pulls),
        cmocka_unit_test(restitution_gives_back_its_share_of_the_speed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
