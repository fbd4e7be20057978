/* The simulator as a host sees it: world/api.h. */
#include "common/testing.h"
#include "world_fixture.h"

#include "base/rotation.h"
#include "base/thread_pool.h"

#include <fenv.h>
#include <float.h>
#include <pthread.h>

static const fem_material RUBBER = {.young = 1e6, .poisson = 0.3, .density = 1000};
static const fem_vec3 ZERO = {0};

static fem_vec3 centre_of(const sim_world *world, sim_body_id body)
{
    return sim_piece_read(world, body, 0).centre;
}

typedef struct {
    const sim_model *bar, *ball;
    sim_host host;
    uint64_t hash;
} drop;

/* Two bars that part as they fall, and a ball on top. */
static void *run_drop(void *context)
{
    drop *job = context;
    sim_world *world = test_world(&job->host, 9.81, true);
    test_add(world, job->bar, fem_vec(0, 0.05, 0), ZERO);
    test_add(world, job->bar, fem_vec(0.07, 0.2, 0.02), ZERO);
    test_add(world, job->ball, fem_vec(0.12, 0.4, 0.05), fem_vec(0, -2, 0));
    bool good = true;
    for (int step = 0; step < 40; step++)
        good &= sim_world_step(world, TEST_STEP).status == SIM_OK;
    job->hash = good && sim_body_read(world, 1).piece_count == 2 ? test_world_hash(world, 3) : 0;
    sim_world_destroy(world);
    return NULL;
}

static drop new_drop(test_models *models)
{
    return (drop){test_bar(models, RUBBER, FEM_TRIGGER_TIME, 0.2), test_ball(models, 1, false),
                  .hash = 0};
}

static void two_worlds_on_two_threads_give_the_serial_bytes(void **state)
{
    (void)state;
    test_models models = {0};
    drop serial = new_drop(&models);
    run_drop(&serial);
    EXPECT(serial.hash != 0);
    const fem_threads *pool = fem_thread_pool_start(3);
    for (int shares_pool = 0; shares_pool < 2; shares_pool++) {
        drop jobs[2];
        pthread_t threads[2];
        for (int i = 0; i < 2; i++) {
            jobs[i] = (drop){serial.bar, serial.ball,
                             .host.threads = shares_pool ? *pool : (fem_threads){0}};
            EXPECT(pthread_create(&threads[i], NULL, run_drop, &jobs[i]) == 0);
        }
        for (int i = 0; i < 2; i++)
            pthread_join(threads[i], NULL);
        EXPECT(jobs[0].hash == serial.hash && jobs[1].hash == serial.hash);
    }
    fem_thread_pool_stop(pool);
    test_models_free(&models);
}

static void run_backwards(void *user, size_t count, fem_task_function *task, void *context)
{
    *(size_t *)user += count;
    while (count-- > 0)
        task(context, count);
}

static void the_hosts_order_of_tasks_and_rounding_mode_change_nothing(void **state)
{
    (void)state;
    test_models models = {0};
    size_t tasks = 0;
    drop plain = new_drop(&models), odd = plain;
    run_drop(&plain);
    odd.host.threads = (fem_threads){run_backwards, &tasks, 4};
    fesetround(FE_UPWARD);
    run_drop(&odd);
    volatile double one = 1, tiny = DBL_MIN;
    bool restored = one + tiny > 1 && tiny / 4 > 0;
    fesetround(FE_TONEAREST);
    EXPECT(restored && tasks > 100 && odd.hash == plain.hash);
    test_models_free(&models);
}

typedef struct {
    size_t allocated, released;
} counts;

static void *count_allocation(void *user, size_t size)
{
    ((counts *)user)->allocated++;
    return calloc(size, 1);
}

static void count_release(void *user, void *block)
{
    ((counts *)user)->released++;
    free(block);
}

static void a_steady_step_allocates_nothing_and_all_memory_comes_back(void **state)
{
    (void)state;
    counts heap = {0};
    test_models models = {.host.allocator = {count_allocation, count_release, &heap}};
    sim_settings settings = sim_default_settings();
    settings.has_floor = settings.no_sleep = true;
    sim_world *world = sim_world_create(&settings, &models.host);
    test_add(world, test_bar(&models, RUBBER, FEM_TRIGGER_TIME, 0.1), ZERO, ZERO);
    test_add(world, test_ball(&models, 1, false), fem_vec(0.05, 0.15, 0.05), ZERO);
    test_run(world, 60);
    size_t before = heap.allocated;
    test_run(world, 30);
    EXPECT(before > 0 && heap.allocated == before && sim_world_stats(world)->contacts > 90);
    sim_world_destroy(world);
    test_models_free(&models);
    EXPECT(heap.released == heap.allocated);
}

static void a_failed_step_leaves_the_world_as_it_was(void **state)
{
    (void)state;
    test_models models = {0};
    sim_world *world = test_world(&models.host, 9.81, true);
    /* The step that fails has split the bar first. */
    sim_body_id bar =
        test_add(world, test_bar(&models, RUBBER, FEM_TRIGGER_TIME, 10 * TEST_STEP), ZERO, ZERO);
    sim_body_id ball = test_add(world, test_ball(&models, 1, false), fem_vec(1, 1, 0), ZERO);
    test_run(world, 10);
    uint64_t before = test_world_hash(world, 2);
    sim_point_apply_force(world, (sim_point){.body = ball}, fem_vec(NAN, 0, 0));
    sim_result result = sim_world_step(world, TEST_STEP);
    EXPECT(result.status != SIM_OK && result.body == ball);
    EXPECT(test_world_hash(world, 2) == before && sim_world_events(world).split_count == 0);
    test_run(world, 1);
    EXPECT(sim_world_events(world).split_count == 1 && sim_body_read(world, bar).piece_count == 2);
    EXPECT_NEAR(centre_of(world, ball).y, 1 - 9.81 / 2 * pow(11 * TEST_STEP, 2), 1e-9);
    sim_world_destroy(world);
    test_models_free(&models);
}

static void a_force_gives_its_impulse_for_one_step(void **state)
{
    (void)state;
    test_models models = {0};
    const sim_model *kinds[] = {test_ball(&models, 2, false),
                                test_bar(&models, RUBBER, FEM_TRIGGER_TIME, 0)};
    for (size_t k = 0; k < FEM_COUNT(kinds); k++) {
        sim_world *world = test_world(&models.host, 0, false);
        sim_point at = {test_add(world, kinds[k], ZERO, ZERO), 0, fem_vec(0.01, 0.01, 0.01)};
        fem_vec3 force = fem_vec(0, 0.6, 0), arm = fem_sub(at.point, centre_of(world, at.body));
        sim_point_apply_force(world, at, force);
        test_run(world, 5);
        const sim_piece *piece = world->bodies.items[at.body]->pieces.items[0];
        EXPECT_NEAR_VEC(sim_piece_momentum(piece), fem_scale(force, TEST_STEP), 1e-9);
        EXPECT_NEAR_VEC(piece->state.angular_momentum, fem_scale(fem_cross(arm, force), TEST_STEP),
                        1e-6);
        sim_world_destroy(world);
    }
    test_models_free(&models);
}

static void a_fixed_body_reaches_its_target_and_pushes_what_it_meets(void **state)
{
    (void)state;
    test_models models = {0};
    sim_world *world = test_world(&models.host, 0, false);
    sim_body_id pusher = test_add(world, test_ball(&models, 1, true), ZERO, ZERO);
    sim_body_id ball = test_add(world, test_ball(&models, 1, false), fem_vec(0.15, 0, 0), ZERO);
    fem_mat3 turned = fem_rotation_from_vector(fem_vec(0.5, 0, 0));
    sim_body_set_target(world, pusher, turned, fem_vec(0.2, 0, 0), 12 * TEST_STEP);
    test_run(world, 12);
    fem_pose pose = sim_piece_read(world, pusher, 0).pose;
    EXPECT_NEAR_VEC(pose.translation, fem_vec(0.2, 0, 0), 1e-12);
    EXPECT_NEAR_VEC(pose.rotation.row[1], turned.row[1], 1e-12);
    EXPECT_NEAR_VEC(sim_piece_read(world, ball, 0).pose.velocity, fem_vec(1, 0, 0), 1e-3);
    sim_world_destroy(world);
    test_models_free(&models);
}

static void a_joint_holds_up_to_its_largest_force(void **state)
{
    (void)state;
    test_models models = {0};
    sim_world *world = test_world(&models.host, 10, false);
    const sim_model *model = test_ball(&models, 1, false);
    const double forces[] = {11, 6};
    for (uint32_t i = 0; i < 2; i++)
        sim_joint_create(
            world,
            &(sim_joint_def){.ends = {{.body = test_add(world, model, fem_vec(i, 0, 0), ZERO)},
                                      {FEM_NONE, 0, fem_vec(i, 0, 0)}},
                             .max_force = forces[i]});
    test_run(world, 15);
    EXPECT_NEAR(centre_of(world, 0).y, 0, 1e-6);
    EXPECT_NEAR(sim_piece_read(world, 1, 0).pose.velocity.y, -4 * 0.25, 1e-4);
    sim_joint_destroy(world, 0);
    test_run(world, 15);
    EXPECT_NEAR(centre_of(world, 0).y, -5 * 0.25 * 0.25, 1e-5);
    sim_world_destroy(world);
    test_models_free(&models);
}

static void what_rests_on_a_destroyed_body_falls_and_its_id_comes_back(void **state)
{
    (void)state;
    test_models models = {0};
    sim_world *world = test_world(&models.host, 10, false);
    sim_body_id support = test_add(world, test_ball(&models, 1, true), ZERO, ZERO);
    const sim_model *model = test_ball(&models, 1, false);
    sim_body_id ball = test_add(world, model, fem_vec(0, 0.1, 0), ZERO);
    test_run(world, 60);
    EXPECT(world->bodies.items[ball]->pieces.items[0]->state.sleep_group);
    sim_body_destroy(world, support);
    test_run(world, 6);
    EXPECT_NEAR(centre_of(world, ball).y, 0.1 - 5 * 0.1 * 0.1, 1e-4);
    EXPECT(test_add(world, model, fem_vec(1, 0, 0), ZERO) == support);
    sim_world_destroy(world);
    test_models_free(&models);
}

static void a_host_can_winch_a_rope_and_hears_of_its_break(void **state)
{
    (void)state;
    test_models models = {0};
    sim_world *world = test_world(&models.host, 10, true);
    sim_body_id ball = test_add(world, test_ball(&models, 2, false), fem_vec(0, 1, 0), ZERO);
    sim_joint_def def = {
        FEM_ROPE_JOINT,
        {sim_body_point_at(world, ball, fem_vec(0, 1, 0)), {FEM_NONE, 0, fem_vec(0, 2, 0)}},
        .law.length = 1};
    sim_joint_id rope = sim_joint_create(world, &def);
    test_run(world, 60);
    def.law.length = 1.5;
    sim_joint_set_law(world, rope, &def.law);
    test_run(world, 60);
    EXPECT_NEAR(sim_joint_read(world, rope).ends[0].y, 0.5, 1e-3);
    def.law.break_force = 19;
    sim_joint_set_law(world, rope, &def.law);
    test_run(world, 1);
    sim_events events = sim_world_events(world);
    EXPECT(events.event_count == 1 && events.events->who.kind == FEM_JOINT_BREAK &&
           events.events->who.joint == rope);
    EXPECT_NEAR(events.events->what.size, 20, 0.01);
    EXPECT(!sim_joint_read(world, rope).holds);
    double impulse = 0;
    for (int step = 0; step < 30; step++) {
        test_run(world, 1);
        events = sim_world_events(world);
        impulse += events.event_count > 0 ? events.events->what.size : 0;
    }
    EXPECT_NEAR(impulse, 2 * 3, 0.7);
    sim_world_destroy(world);
    test_models_free(&models);
}

static void a_host_can_set_off_a_blast(void **state)
{
    (void)state;
    test_models models = {0};
    sim_world *world = test_world(&models.host, 0, false);
    test_add(world, test_bar(&models, RUBBER, FEM_TRIGGER_TIME, 0), fem_vec(0, -0.05, -0.05), ZERO);
    sim_world_add_blast(world, (sim_blast){fem_vec(-0.5, 0, 0), 100, 2.5 * TEST_STEP});
    test_run(world, 2);
    EXPECT_NEAR(centre_of(world, 0).x, 0.1, 1e-9);
    test_run(world, 10);
    EXPECT(centre_of(world, 0).x > 0.12);
    EXPECT_NEAR(centre_of(world, 0).y, 0, 1e-4);
    sim_world_destroy(world);
    test_models_free(&models);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_can_winch_a_rope_and_hears_of_its_break),
        cmocka_unit_test(a_host_can_set_off_a_blast),
        cmocka_unit_test(two_worlds_on_two_threads_give_the_serial_bytes),
        cmocka_unit_test(the_hosts_order_of_tasks_and_rounding_mode_change_nothing),
        cmocka_unit_test(a_steady_step_allocates_nothing_and_all_memory_comes_back),
        cmocka_unit_test(a_failed_step_leaves_the_world_as_it_was),
        cmocka_unit_test(a_force_gives_its_impulse_for_one_step),
        cmocka_unit_test(a_fixed_body_reaches_its_target_and_pushes_what_it_meets),
        cmocka_unit_test(a_joint_holds_up_to_its_largest_force),
        cmocka_unit_test(what_rests_on_a_destroyed_body_falls_and_its_id_comes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
