#include "base/rotation.h"
#include "body/frame_writer.h"
#include "common/block.h"
#include "common/recording.h"
#include "common/testing.h"

/* A bar of two unit cubes, of mass 2000. */
typedef struct {
    fem_pool pool;
    fem_scene scene;
    fem_playback playback;
    const fem_body_state *bar;
} fixture;

static void open_fixture(fixture *set)
{
    fem_error err;
    *set = (fixture){0};
    fem_mesh mesh = test_block_mesh(2, 1, 1, 1, &set->pool);
    fem_body body = test_solid_body("bar", &mesh);
    test_set_material(&body, "linear", (fem_material){.young = 1e5, .density = 1000});
    FEM_PUSH(set->scene.bodies, body);
    fem_scene_set_run(&set->scene, &(fem_run){.fps = 60});
    EXPECT_OK(fem_playback_start(&set->playback, &set->scene, &err));
    set->bar = &set->playback.states[0];
}

static void close_fixture(fixture *set)
{
    fem_playback_free(&set->playback);
    fem_scene_free(&set->scene);
    fem_pool_free(&set->pool);
}

static void test_a_node_follows_its_pose(void **state)
{
    (void)state;
    fem_error err;
    fixture set;
    open_fixture(&set);
    fem_frame frame = test_still_frame(&set.playback, &set.pool);
    frame.poses[0] = (fem_pose){fem_rotation_from_vector(fem_vec(0, 0, FEM_PI / 2)),
                                fem_vec(5000, 0, 0), fem_vec(0, 0, 7), fem_vec(0, 0, 2)};
    frame.displacements[1][0] = 0.5F;
    frame.velocities[1][0] = 1;
    EXPECT_OK(test_apply(&set.playback, &fem_frame_layout, &frame, &err));
    EXPECT_NEAR_VEC(set.bar->positions[1], fem_vec(5000, 1.5, 0), 1e-11);
    EXPECT_NEAR_VEC(fem_node_velocity(set.bar, 1), fem_vec(-3, 1, 7), 1e-11);
    EXPECT_NEAR_VEC(fem_material_point(set.bar, 0, fem_vec(0, 1, 1)), fem_vec(4999, 0, 1), 1e-11);
    close_fixture(&set);
}

static void test_a_split_shares_out_the_mass(void **state)
{
    (void)state;
    fem_error err;
    fixture set;
    open_fixture(&set);
    fem_frame old = test_still_frame(&set.playback, &set.pool);
    fem_split split = test_split_at(&set.playback, 1, &set.pool);
    EXPECT_OK(test_apply(&set.playback, &fem_split_layout, &split, &err));
    EXPECT(set.bar->topology.mesh.node_count == 16 && set.bar->topology.piece_count == 2 &&
           !set.bar->present);
    double masses[2] = {0};
    for (size_t n = 0; n < 16; n++)
        masses[set.bar->topology.node_pieces[n]] += set.bar->topology.node_masses[n];
    EXPECT_NEAR(masses[0], 1000, 1e-9);
    EXPECT_NEAR(masses[1], 1000, 1e-9);
    EXPECT_FAILURE(test_apply(&set.playback, &fem_frame_layout, &old, &err), FEM_BAD_INPUT,
                   "does not fit");
    close_fixture(&set);
}

static void test_a_bad_split_changes_nothing(void **state)
{
    (void)state;
    fem_error err;
    fixture set;
    open_fixture(&set);
    fem_split split = test_split_at(&set.playback, 1, &set.pool);
    uint32_t *last = split.rewired[split.rewired_count - 1];
    uint32_t *const targets[] = {&split.body, &split.parents[0], &last[0],
                                 &last[1],    &last[1],          &split.node_pieces[3]};
    const uint32_t values[] = {1, 12, 40, 16, 0, 16};
    for (size_t i = 0; i < FEM_COUNT(targets); i++) {
        uint32_t kept = *targets[i];
        *targets[i] = values[i];
        EXPECT(test_apply(&set.playback, &fem_split_layout, &split, &err) == FEM_BAD_INPUT);
        EXPECT(set.bar->topology.mesh.node_count == 12 && set.bar->present);
        *targets[i] = kept;
    }
    close_fixture(&set);
}

static size_t frames_within(char *bytes, size_t size, fem_status expected)
{
    fem_error err;
    fem_scene scene = {0};
    fem_playback playback = {0};
    fem_reader reader = {.file = fmemopen(bytes, size, "rb"), .name = "memory"};
    fem_status status = fem_scene_read(&scene, &reader, &err);
    if (status == FEM_OK)
        status = fem_playback_start(&playback, &scene, &err);
    for (bool done = false; status == FEM_OK && !done;)
        status = fem_playback_next(&playback, &reader, &done, &err);
    size_t count = playback.frame_count;
    EXPECT(status == expected && (count == 0 || playback.frame.time == (double)count - 1));
    fem_playback_free(&playback);
    fem_scene_free(&scene);
    fclose(reader.file);
    return count;
}

static void test_a_recording_cut_or_damaged_at_any_byte_keeps_its_earlier_frames(void **state)
{
    (void)state;
    enum { FRAMES = 3 };
    fem_error err;
    fixture set;
    open_fixture(&set);
    char *bytes = NULL;
    size_t size = 0, ends[FRAMES];
    fem_frame_writer frames = {0};
    fem_writer writer = {.file = open_memstream(&bytes, &size), .name = "memory"};
    EXPECT_OK(fem_scene_write(&set.scene, &writer, &err));
    for (int f = 0; f < FRAMES; f++) {
        if (f == 2) {
            fem_split split = test_split_at(&set.playback, 1, &set.pool);
            EXPECT_OK(fem_record_write(&writer, &fem_split_layout, &split, &err));
            EXPECT_OK(test_apply(&set.playback, &fem_split_layout, &split, &err));
        }
        fem_frame frame = test_still_frame(&set.playback, &set.pool);
        frame.time = f;
        frame.poses->translation.y = f > 0;
        fem_frame_encode(&frames, &frame);
        EXPECT_OK(fem_frame_put(&frames, (uint64_t)f, &writer, &err));
        ends[f] = (size_t)ftell(writer.file);
    }
    EXPECT_OK(fem_writer_end(&writer, &err));
    fclose(writer.file);

    EXPECT(frames_within(bytes, size, FEM_OK) == FRAMES);
    for (size_t at = 1, whole = 0; at < size; at++) {
        whole += whole < FRAMES && at == ends[whole];
        EXPECT(frames_within(bytes, at, FEM_BAD_INPUT) == whole);
        bytes[at] ^= 0x10;
        EXPECT(frames_within(bytes, size, FEM_BAD_INPUT) == whole);
        bytes[at] ^= 0x10;
    }
    /* The last frame repeats the pose of the one that is cut out here. */
    memmove(bytes + ends[0], bytes + ends[1], size - ends[1]);
    EXPECT(frames_within(bytes, size - (ends[1] - ends[0]), FEM_BAD_INPUT) == 1);
    fem_frame_writer_free(&frames);
    free(bytes);
    close_fixture(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_node_follows_its_pose),
        cmocka_unit_test(test_a_split_shares_out_the_mass),
        cmocka_unit_test(test_a_bad_split_changes_nothing),
        cmocka_unit_test(test_a_recording_cut_or_damaged_at_any_byte_keeps_its_earlier_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
