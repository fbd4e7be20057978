/* The same random calls go to two worlds. One has threads, and allocations that fail; a call that
 * fails so is made again. The two must agree to the byte. Arguments: the first seed and the last.
 */
#include "base/random.h"
#include "fempipe.h"
#include "library_fixture.h"

#include <unistd.h>

enum { CALLS = 250, BODIES = 6, JOINTS = 3, STATES = 2 };
static uint64_t first_seed = 1, last_seed = 3;

typedef struct {
    test_memory memory;
    fempipe_world *world;
    fempipe_body_id bodies[BODIES]; /* many are stale, as are these: */
    fempipe_joint_id joints[JOINTS];
    fempipe_point point;
    fempipe_state *states[STATES];
    uint64_t seen; /* a hash of what the last call has read */
} player;

static fempipe_asset *assets[TEST_ASSET_COUNT];
static char take[] = "/tmp/random-calls-XXXXXX";

static size_t pick(fem_random *random, size_t count)
{
    return fem_random_bits(random) % count;
}

/* Now and then it is not a number. */
static fem_vec3 vector(fem_random *random, double size)
{
    fem_vec3 v;
    for (int i = 0; i < 3; i++)
        v.at[i] = pick(random, 150) ? fem_random_between(random, -size, size) : NAN;
    return v;
}

static fempipe_status add(player *p, fem_random *random, fempipe_body_id *body, fem_vec3 at)
{
    fempipe_placement_def def = fempipe_default_placement_def();
    fempipe_body_id made[3];
    fem_vec3 velocity = vector(random, 4);
    memcpy(def.position, at.at, sizeof def.position);
    memcpy(def.velocity, velocity.at, sizeof def.velocity);
    fempipe_asset *asset = assets[pick(random, TEST_ASSET_COUNT)];
    fempipe_status status = fempipe_world_add(p->world, asset, &def, made);
    if (status == FEMPIPE_OK)
        *body = made[pick(random, fempipe_asset_body_count(asset))];
    return status;
}

static fempipe_status join(player *p, fem_random *random, fempipe_body_id other,
                           fempipe_joint_id *joint)
{
    fempipe_joint_def def = fempipe_default_joint_def();
    def.kind = (uint32_t)pick(random, 5);
    def.ends[0] = p->point;
    def.ends[1].body = pick(random, 2) ? other : (fempipe_body_id){0};
    def.length = 1;
    def.break_force = 200;
    return fempipe_joint_create(p->world, &def, joint);
}

static fempipe_status cast(player *p, fem_vec3 from, fem_vec3 way)
{
    fempipe_hit hit;
    fempipe_status status = fempipe_world_cast_ray(p->world, from.at, way.at, 10, &hit);
    if (hit.point.body.serial && status == FEMPIPE_OK)
        p->point = hit.point;
    memcpy(&p->seen, &hit.distance, sizeof p->seen);
    return status;
}

static fempipe_status call(player *p, fem_random random)
{
    fempipe_world *world = p->world;
    fempipe_body_id *body = &p->bodies[pick(&random, BODIES)];
    fempipe_joint_id *joint = &p->joints[pick(&random, JOINTS)];
    fempipe_state **state = &p->states[pick(&random, STATES)];
    fem_vec3 at = fem_add(vector(&random, 0.5), fem_vec(0, 0.7, 0)), push = vector(&random, 1);
    fempipe_report report;
    fempipe_status status;
    switch (pick(&random, 24)) {
    case 0:
    case 1:
        return add(p, &random, body, at);
    case 2:
        return fempipe_body_remove(world, *body);
    case 3:
        return fempipe_body_find_point(world, *body, at.at, &p->point);
    case 4:
        return fempipe_point_apply_impulse(world, &p->point, fem_scale(push, 0.01).at);
    case 5:
        return fempipe_body_set_target(world, *body, at.at, (double[]){0, 0, 0, 1});
    case 6:
        return join(p, &random, *body, joint);
    case 7:
        return pick(&random, 2) ? fempipe_joint_destroy(world, *joint)
                                : fempipe_joint_set_motor(world, *joint, push.x, 1);
    case 8:
        return fempipe_joint_set_target(world, *joint, at.at);
    case 9:
        return cast(p, at, push);
    case 10:
        fempipe_state_release(*state);
        return fempipe_world_save(world, state);
    case 11:
        return fempipe_world_restore(world, *state);
    case 12:
        status = fempipe_world_get_report(world, &report);
        return status ? status
                      : fempipe_world_add_blast(world, at.at, 5, report.time + push.x / 20);
    case 13:
        if (pick(&random, 4) == 0)
            fempipe_world_stop_recording(world);
        return fempipe_world_start_recording(world);
    case 14:
        return fempipe_world_write_recording(world, take, NULL);
    case 15:
    case 16:
        return test_body_hash(world, *body, &p->seen);
    default:
        return fempipe_world_step(world);
    }
}

static void expect_playable(void)
{
    fempipe_stream *stream = fempipe_open(take);
    while (fempipe_next(stream))
        continue;
    FAIL_UNLESS(!fempipe_error(stream), "%s", fempipe_error(stream));
    fempipe_close(stream);
}

/* Returns how many calls ran out of memory. */
static size_t play(uint64_t seed)
{
    player plain = {0}, starved = {0};
    plain.world = test_library_world(test_host(&plain.memory, 1));
    starved.world = test_library_world(test_host(&starved.memory, 2));
    fem_random random = {seed}, luck = {~seed}; /* for the calls, and for the failures */
    size_t failures = 0;
    for (int i = 0; i < CALLS; i++) {
        fem_random own = {fem_random_bits(&random)};
        fempipe_status expected = call(&plain, own), status;
        starved.memory.countdown = (long)pick(&luck, (size_t)2 << pick(&luck, 9));
        while ((status = call(&starved, own)) == FEMPIPE_OUT_OF_MEMORY) {
            starved.memory.countdown = pick(&luck, 3) ? 0 : (long)pick(&luck, 200);
            failures++;
        }
        starved.memory.countdown = 0;
        FAIL_UNLESS(status == expected && plain.seen == starved.seen,
                    "seed %d, call %d: status %d, expected %d (%s)", (int)seed, i, status, expected,
                    fempipe_last_error());
        EXPECT(status != FEMPIPE_BAD_ASSET && status != FEMPIPE_IO_ERROR);
        if (access(take, F_OK) == 0) {
            expect_playable();
            remove(take);
        }
    }
    for (int b = 0; b < BODIES; b++) {
        EXPECT(test_body_hash(plain.world, plain.bodies[b], &plain.seen) ==
               test_body_hash(starved.world, starved.bodies[b], &starved.seen));
        EXPECT(plain.seen == starved.seen);
    }
    fempipe_world_destroy(plain.world);
    fempipe_world_destroy(starved.world);
    EXPECT(plain.memory.blocks == 0 && starved.memory.blocks == 0);
    return failures;
}

static void failed_allocations_change_nothing(void **unused)
{
    (void)unused;
    test_memory memory = {0};
    fempipe_host host = test_host(&memory, 1);
    int descriptor = mkstemp(take);
    EXPECT(descriptor >= 0 && close(descriptor) == 0 && remove(take) == 0);
    for (test_asset a = 0; a < TEST_ASSET_COUNT; a++)
        assets[a] = test_asset_load(a, &host);
    for (uint64_t seed = first_seed; seed <= last_seed; seed++)
        EXPECT(play(seed) > 0);
    for (test_asset a = 0; a < TEST_ASSET_COUNT; a++)
        fempipe_asset_release(assets[a]);
    EXPECT(memory.blocks == 0);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        first_seed = strtoull(argv[1], NULL, 10);
        last_seed = strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(failed_allocations_change_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
