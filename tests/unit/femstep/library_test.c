/* The promises of fempipe_sim.h. */
#include "library_fixture.h"

static const fem_vec3 STILL = {0};

static void run(fempipe_world *world, int steps)
{
    for (int i = 0; i < steps; i++)
        EXPECT_DONE(fempipe_world_step(world));
}

static fempipe_body_view view_of(fempipe_world *world, fempipe_body_id body)
{
    fempipe_body_view view;
    EXPECT_DONE(fempipe_body_get_view(world, body, &view));
    return view;
}

static uint64_t hash_of(fempipe_world *world, fempipe_body_id body)
{
    uint64_t hash = 0;
    EXPECT_DONE(test_body_hash(world, body, &hash));
    return hash;
}

static fempipe_body_id drop(fempipe_world *world, test_asset which, fem_vec3 at, fem_vec3 velocity)
{
    fempipe_asset *asset = test_asset_load(which, NULL);
    fempipe_body_id body = test_place(world, asset, at, velocity);
    fempipe_asset_release(asset);
    return body;
}

static size_t count_events(fempipe_world *world, int steps, uint32_t kind, fempipe_body_id body)
{
    size_t count = 0;
    for (fempipe_report report; steps-- > 0;) {
        run(world, 1);
        EXPECT_DONE(fempipe_world_get_report(world, &report));
        for (size_t i = 0; i < report.event_count; i++)
            count +=
                report.events[i].kind == kind && report.events[i].bodies[0].serial == body.serial;
    }
    return count;
}

static void restoring_undoes_a_fracture_and_stepping_again_gives_the_same_bytes(void **unused)
{
    (void)unused;
    fempipe_world *world = test_library_world((fempipe_host){0});
    fempipe_body_id bar = drop(world, TEST_BRITTLE, fem_vec(0, 0.3, 0), fem_vec(0, -6, 0));
    fempipe_body_id jelly = drop(world, TEST_JELLY, fem_vec(1, 0.06, 0), STILL);
    fempipe_state *state;
    run(world, 1);
    uint64_t before = hash_of(world, bar), after[2];
    EXPECT_DONE(fempipe_world_save(world, &state));
    for (int round = 0; round < 2; round++) {
        EXPECT(count_events(world, 20, FEMPIPE_FRACTURE, bar) > 0);
        EXPECT(view_of(world, bar).piece_count > 1);
        after[round] = hash_of(world, bar) + hash_of(world, jelly);
        EXPECT_DONE(fempipe_body_remove(world, jelly));
        fempipe_body_id ball = drop(world, TEST_BALL, fem_vec(0, 1, 0), STILL);
        EXPECT(fempipe_body_remove(world, jelly) == FEMPIPE_STALE_ID);
        EXPECT_DONE(fempipe_world_restore(world, state));
        EXPECT(fempipe_body_remove(world, ball) == FEMPIPE_STALE_ID);
        EXPECT(hash_of(world, bar) == before);
    }
    EXPECT(after[0] == after[1]);
    fempipe_world_destroy(world);
}

static void a_ray_finds_the_point_that_an_impulse_strikes(void **unused)
{
    (void)unused;
    fempipe_world *world = test_library_world((fempipe_host){0});
    drop(world, TEST_BALL, fem_vec(0, 5, -1), STILL);
    fempipe_body_id jelly = drop(world, TEST_JELLY, fem_vec(0, 5, 0), STILL);
    fempipe_hit hit;
    double position[3], origin[3] = {0.01, 5.01, 1}, way[3] = {0, 0, -2};
    EXPECT_DONE(fempipe_world_cast_ray(world, origin, way, 0.9, &hit));
    EXPECT(hit.point.body.serial == 0);
    EXPECT_DONE(fempipe_world_cast_ray(world, origin, way, HUGE_VAL, &hit));
    EXPECT(hit.point.body.serial == jelly.serial);
    EXPECT_NEAR(hit.distance, 0.95, 1e-6);
    EXPECT_NEAR(hit.normal[2], 1, 1e-6);
    EXPECT_DONE(fempipe_point_get_position(world, &hit.point, position));
    for (int i = 0; i < 3; i++)
        EXPECT_NEAR(position[i], hit.position[i], 1e-6);
    EXPECT_DONE(fempipe_point_apply_impulse(world, &hit.point, (double[]){0, 0, -0.1}));
    run(world, 3);
    const fempipe_piece *piece = view_of(world, jelly).pieces;
    EXPECT_NEAR(piece->mass * piece->velocity[2], -0.1, 1e-4);
    fempipe_world_destroy(world);
}

static void targets_are_reached_and_kept_and_a_joint_tells_of_its_break(void **unused)
{
    (void)unused;
    fempipe_world *world = test_library_world((fempipe_host){0});
    fempipe_body_id paddle = drop(world, TEST_PADDLE, fem_vec(3, 1, 0), STILL);
    fempipe_body_id ball = drop(world, TEST_BALL, fem_vec(0, 1, 0), STILL);
    fempipe_joint_def def = fempipe_default_joint_def();
    fempipe_joint_id joint;
    const double upright[4] = {0, 0, 0, 1}, goal[3] = {0.01, 1, 0};
    EXPECT_DONE(fempipe_body_find_point(world, ball, (double[]){0, 1, 0}, &def.ends[0]));
    def.ends[1].rest[1] = 1;
    def.break_force = 1000;
    EXPECT_DONE(fempipe_joint_create(world, &def, &joint));
    EXPECT_DONE(fempipe_joint_set_target(world, joint, goal));
    EXPECT_DONE(fempipe_body_set_target(world, paddle, (double[]){3, 2, 0}, upright));
    EXPECT(fempipe_body_set_target(world, ball, goal, upright) == FEMPIPE_BAD_ARGUMENT);
    for (int steps = 1; steps < 20; steps *= 4) {
        run(world, steps);
        EXPECT_NEAR(view_of(world, paddle).pieces->position[1], 2, 1e-9);
        EXPECT_NEAR(view_of(world, ball).pieces->centre[0], 0.01, 1e-4);
    }
    EXPECT_NEAR(view_of(world, ball).pin_force[1], 2 * 9.81, 0.01);
    EXPECT_DONE(fempipe_point_apply_force(world, &def.ends[0], (double[]){0, 2000, 0}));
    EXPECT(count_events(world, 1, FEMPIPE_JOINT_BREAK, ball) == 1);
    EXPECT_DONE(fempipe_body_remove(world, ball));
    EXPECT(fempipe_joint_destroy(world, joint) == FEMPIPE_STALE_ID);
    fempipe_world_destroy(world);
}

static void a_motor_turns_a_hinge(void **unused)
{
    (void)unused;
    fempipe_world *world = test_library_world((fempipe_host){0});
    fempipe_joint_def def = fempipe_default_joint_def();
    fempipe_joint_id joint;
    def.kind = FEMPIPE_HINGE_JOINT;
    def.ends[0].body = drop(world, TEST_BALL, fem_vec(0, 1, 0), STILL);
    EXPECT_DONE(fempipe_joint_create(world, &def, &joint));
    EXPECT_DONE(fempipe_joint_set_motor(world, joint, 3, 10));
    run(world, 10);
    EXPECT_NEAR(view_of(world, def.ends[0].body).pieces->spin[1], 3, 0.03);
    fempipe_world_destroy(world);
}

static void backwards(void *user, size_t count, void (*task)(void *, size_t), void *context)
{
    (void)user;
    while (count > 0)
        task(context, --count);
}

static void a_crack_may_pass_through_a_slider(void **unused)
{
    (void)unused;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t hashes[2];
        for (size_t threads = 1; threads <= 2; threads++) {
            fempipe_world_def soft = fempipe_default_world_def();
            fempipe_world *world;
            soft.has_floor = true;
            soft.fragments = FEMPIPE_FRAGMENTS_DEFORMABLE;
            soft.host = (fempipe_host){.parallel_for = backwards, .thread_count = threads};
            EXPECT_DONE(fempipe_world_create(&soft, &world));
            fempipe_body_id bar = drop(world, TEST_BRITTLE, fem_vec(0, 0.1, 0), fem_vec(0, -6, 0));
            fempipe_joint_def def = {FEMPIPE_SLIDER_JOINT, .ends[1].body = bar};
            def.ends[0].body = drop(world, TEST_JELLY, fem_vec(0.1, 0.25, 0), fem_vec(0, -6, 0));
            def.axis[axis] = 1;
            EXPECT_DONE(fempipe_joint_create(world, &def, NULL));
            EXPECT(count_events(world, 25, FEMPIPE_FRACTURE, bar) > 0);
            hashes[threads - 1] = hash_of(world, bar) + hash_of(world, def.ends[0].body);
            fempipe_world_destroy(world);
        }
        EXPECT(hashes[0] == hashes[1]);
    }
}

static void a_spent_budget_is_reported(void **unused)
{
    (void)unused;
    for (uint32_t budget = 0; budget <= 2; budget += 2) {
        fempipe_world_def def = fempipe_default_world_def();
        fempipe_world *world;
        fempipe_report report;
        uint32_t spent = 0;
        def.has_floor = true;
        def.budget = budget;
        EXPECT_DONE(fempipe_world_create(&def, &world));
        fempipe_body_id jelly = drop(world, TEST_JELLY, fem_vec(0, 0.1, 0), fem_vec(0, -3, 0));
        for (int i = 0; i < 20; i++, spent += report.budgets_spent) {
            run(world, 1);
            EXPECT_DONE(fempipe_world_get_report(world, &report));
            EXPECT(view_of(world, jelly).pieces->centre[1] > 0.01);
        }
        EXPECT((spent > 0) == (budget > 0));
        fempipe_world_destroy(world);
    }
}

static void a_damaged_asset_or_a_lack_of_memory_fails_a_load_and_leaks_nothing(void **unused)
{
    (void)unused;
    test_memory memory = {0};
    fempipe_host host = test_host(&memory, 1);
    const fem_text *whole = test_asset_bytes(TEST_BRITTLE);
    char *bytes = fem_copy(whole->items, whole->count, 1);
    fempipe_asset *asset = NULL;
    for (size_t at = 0; at < whole->count; at += whole->count / 50) {
        EXPECT(fempipe_asset_load_memory(bytes, at, &host, &asset) == FEMPIPE_BAD_ASSET);
        bytes[at] ^= 4;
        EXPECT(fempipe_asset_load_memory(bytes, whole->count, &host, &asset) == FEMPIPE_BAD_ASSET);
        bytes[at] ^= 4;
    }
    fempipe_status status = FEMPIPE_OUT_OF_MEMORY;
    for (long n = 1; status == FEMPIPE_OUT_OF_MEMORY; n++) {
        EXPECT(memory.blocks == 0 && !asset);
        memory.countdown = n;
        status = fempipe_asset_load_memory(bytes, whole->count, &host, &asset);
    }
    EXPECT_DONE(status);
    fempipe_asset_release(asset);
    EXPECT(memory.blocks == 0);
    free(bytes);
}

static void a_world_without_memory_waits_and_goes_on_as_it_would_have(void **unused)
{
    (void)unused;
    uint64_t hashes[2];
    for (int starves = 0; starves < 2; starves++) {
        test_memory memory = {0};
        fempipe_world *world = test_library_world(test_host(&memory, 1));
        fempipe_body_id bar = drop(world, TEST_BRITTLE, fem_vec(0, 0.3, 0), fem_vec(0, -6, 0));
        int failures = 0;
        for (int frame = 0; frame < 10; frame++) {
            memory.refuses = starves;
            if (fempipe_world_step(world) == FEMPIPE_OK)
                continue;
            EXPECT(fempipe_world_step(world) == FEMPIPE_OUT_OF_MEMORY);
            memory.refuses = false;
            failures++;
            run(world, 1);
        }
        memory.refuses = false;
        EXPECT((failures > 0) == starves);
        hashes[starves] = hash_of(world, bar);
        fempipe_world_destroy(world);
        EXPECT(memory.blocks == 0);
    }
    EXPECT(hashes[0] == hashes[1]);
}

static void ten_thousand_rounds_of_adding_and_removing_leak_nothing(void **unused)
{
    (void)unused;
    test_memory memory = {0};
    fempipe_host host = test_host(&memory, 1);
    fempipe_world *world = test_library_world(host);
    fempipe_asset *asset = test_asset_load(TEST_JELLY, &host);
    long settled = 0;
    for (int round = 1; round <= 10000; round++) {
        fempipe_body_id body = test_place(world, asset, fem_vec(0, 1, 0), STILL);
        if (round % 50 == 0)
            run(world, 1);
        EXPECT_DONE(fempipe_body_remove(world, body));
        if (round % 100 != 0)
            continue;
        fempipe_state *state; /* a new image lets go of what the last one held */
        EXPECT_DONE(fempipe_world_save(world, &state));
        fempipe_state_release(state);
        settled = settled ? settled : memory.blocks;
        EXPECT(memory.blocks == settled);
    }
    fempipe_asset_release(asset);
    fempipe_world_destroy(world);
    EXPECT(memory.blocks == 0 && memory.bytes == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(restoring_undoes_a_fracture_and_stepping_again_gives_the_same_bytes),
        cmocka_unit_test(a_ray_finds_the_point_that_an_impulse_strikes),
        cmocka_unit_test(targets_are_reached_and_kept_and_a_joint_tells_of_its_break),
        cmocka_unit_test(a_motor_turns_a_hinge),
        cmocka_unit_test(a_crack_may_pass_through_a_slider),
        cmocka_unit_test(a_spent_budget_is_reported),
        cmocka_unit_test(a_damaged_asset_or_a_lack_of_memory_fails_a_load_and_leaks_nothing),
        cmocka_unit_test(a_world_without_memory_waits_and_goes_on_as_it_would_have),
        cmocka_unit_test(ten_thousand_rounds_of_adding_and_removing_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
