/* Seeking in a recording, and choosing what to look at. */
#include "base/random.h"
#include "body/frame_writer.h"
#include "common/recording.h"
#include "common/testing.h"
#include "fixture.h"
#include "index/framing.h"

#include <unistd.h>

enum { FRAMES = 10, BREAK = 5, KEY_FRAME = 7 };

typedef struct {
    char *bytes;
    size_t size, frame_ends[FRAMES];
} recording;

/* At frame f the bar is f metres up. It is in two pieces from frame BREAK on. The frames are
 * patches, but for 0 and KEY_FRAME. */
static recording record(void)
{
    fem_error err;
    recording made = {0};
    fem_pool pool = {0};
    fem_scene scene = {0};
    fem_playback playback;
    fem_frame_writer frames = {0};
    fem_writer writer = {.file = open_memstream(&made.bytes, &made.size), .name = "memory"};
    FEM_PUSH(scene.bodies, fixture_bar(fem_vec(0, 0, 0)));
    fem_scene_set_run(&scene, &(fem_run){.fps = 10});
    EXPECT_OK(fem_scene_write(&scene, &writer, &err));
    EXPECT_OK(fem_playback_start(&playback, &scene, &err));
    for (int f = 0; f < FRAMES; f++) {
        if (f == BREAK) {
            fem_split split = test_split_at(&playback, 1, &pool);
            EXPECT_OK(fem_record_write(&writer, &fem_split_layout, &split, &err));
            EXPECT_OK(test_apply(&playback, &fem_split_layout, &split, &err));
        }
        fem_frame frame = test_still_frame(&playback, &pool);
        for (size_t p = 0; p < frame.piece_count; p++)
            frame.poses[p].translation.y = f;
        fem_frame_encode(&frames, &frame);
        EXPECT_OK(fem_frame_put(&frames, (uint64_t)f % KEY_FRAME, &writer, &err));
        made.frame_ends[f] = (size_t)ftello(writer.file);
    }
    EXPECT_OK(fem_writer_end(&writer, &err));
    fclose(writer.file);
    EXPECT(made.frame_ends[3] - made.frame_ends[2] < frames.whole.size / 2);
    fem_frame_writer_free(&frames);
    fem_playback_free(&playback);
    fem_scene_free(&scene);
    fem_pool_free(&pool);
    return made;
}

static void expect_frame(frame_index *frames, size_t frame)
{
    fem_error err;
    const fem_playback *playback = NULL;
    EXPECT_OK(frame_index_seek(frames, frame, &playback, &err));
    EXPECT(playback->states->topology.piece_count == (frame < BREAK ? 1U : 2U));
    EXPECT(playback->states->positions[0].y == (double)frame);
}

static void test_any_frame_can_follow_any_other(void **state)
{
    (void)state;
    fem_error err;
    recording whole = record();
    fem_reader input = {.file = fmemopen(whole.bytes, whole.size, "rb"), .name = "memory"};
    frame_index *frames = NULL;
    EXPECT_OK(frame_index_open(&frames, &input, &err));
    index_progress progress = frame_index_wait(frames, SIZE_MAX);
    EXPECT(progress.frame_count == FRAMES && progress.status == FEM_OK);
    EXPECT_NEAR_VEC(progress.all_focus.high, fem_vec(2, FRAMES, 1), 1e-12);
    fem_random random = {3};
    for (int i = 0; i < 200; i++) {
        size_t frame = fem_random_bits(&random) % FRAMES;
        expect_frame(frames, frame);
        EXPECT_NEAR(framing_tight(frames, frame).low.y, (double)frame,
                    1e-12); /* it does not trail */
    }

    /* A copy is the same bytes as far as it goes, and then an end mark. */
    recording copy = {0};
    fem_writer writer = {.file = open_memstream(&copy.bytes, &copy.size), .name = "memory"};
    EXPECT_OK(frame_index_copy(frames, BREAK, &writer, &err));
    EXPECT(copy.size == whole.frame_ends[BREAK] + whole.size - whole.frame_ends[FRAMES - 1]);
    EXPECT(memcmp(copy.bytes, whole.bytes, whole.frame_ends[BREAK]) == 0);
    expect_frame(frames, 1);
    frame_index_close(frames);
    fclose(writer.file);
    fclose(input.file);
    free(copy.bytes);
    free(whole.bytes);
}

static void test_a_cut_recording_keeps_its_whole_frames(void **state)
{
    (void)state;
    fem_error err;
    recording whole = record();
    for (size_t size = 1; size < whole.size; size += 53) {
        fem_reader input = {.file = fmemopen(whole.bytes, size, "rb"), .name = "memory"};
        frame_index *frames = NULL;
        size_t count = 0;
        while (count < FRAMES && whole.frame_ends[count] <= size)
            count++;
        EXPECT_OK(frame_index_open(&frames, &input, &err));
        EXPECT(frame_index_wait(frames, SIZE_MAX).frame_count == count);
        EXPECT_FAILURE(frame_index_failure(frames, &err), FEM_BAD_INPUT, "cut short");
        if (count > 0)
            expect_frame(frames, count - 1);
        frame_index_close(frames);
        fclose(input.file);
    }
    free(whole.bytes);
}

static void test_a_pipe_that_stalls_can_be_played_and_left(void **state)
{
    (void)state;
    fem_error err;
    recording whole = record();
    int ends[2];
    EXPECT(pipe(ends) == 0);
    fem_reader input = {.file = fdopen(ends[0], "rb"), .name = "the pipe"};
    frame_index *frames = NULL;
    EXPECT_OK(frame_index_open(&frames, &input, &err));
    EXPECT(write(ends[1], whole.bytes, whole.frame_ends[2] + 40) > 0);
    index_progress progress = frame_index_wait(frames, 3);
    EXPECT(progress.frame_count == 3 && !progress.ended);
    expect_frame(frames, 2);
    expect_frame(frames, 0);
    frame_index_close(frames);
    fclose(input.file);
    close(ends[1]);
    free(whole.bytes);
}

static focus_piece cube(double x, double side, bool fixed)
{
    return (focus_piece){{fem_vec(x, 0, 0), fem_vec(x + side, side, side)}, fixed, 0};
}

static void test_the_focus_is_the_bulk(void **state)
{
    (void)state;
    const struct {
        focus_piece other;
        double low, high;
    } cases[] = {{cube(50, 0.3, false), 0, 1},                /* a stray ball */
                 {cube(-0.1, 0.1, false), -0.1, 1},           /* the same, arrived */
                 {cube(2, 0.4, false), 0, 2.4},               /* a neighbour */
                 {{cube(2, 0.4, false).box, false, 5}, 0, 1}, /* the same, flying past */
                 {cube(5, 1, false), 0, 6},                   /* an equal */
                 {cube(-50, 100, true), 0, 1},                /* a landscape */
                 {cube(-0.5, 2, true), -0.5, 1.5}};           /* a bowl */
    for (size_t i = 0; i < FEM_COUNT(cases); i++) {
        fem_aabb box = focus_of_pieces((focus_piece[]){cube(0, 1, false), cases[i].other}, 2, 1.3);
        EXPECT_NEAR(box.low.x, cases[i].low, 1e-12);
        EXPECT_NEAR(box.high.x, cases[i].high, 1e-12);
    }
}

static void test_far_debris_is_left_out_unless_it_is_most_of_the_body(void **state)
{
    (void)state;
    focus_piece some[] = {cube(0, 1, false), cube(20, 1, false), cube(1, 1, false),
                          cube(3, 1, false)};
    EXPECT(focus_drop_far_debris(some, 4, 4) == 3);
    EXPECT(some[0].box.low.x == 0 && some[1].box.low.x == 1 && some[2].box.low.x == 3);
    focus_piece halves[] = {cube(0, 1, false), cube(20, 1, false)};
    EXPECT(focus_drop_far_debris(halves, 2, 4) == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_frame_can_follow_any_other),
        cmocka_unit_test(test_a_cut_recording_keeps_its_whole_frames),
        cmocka_unit_test(test_a_pipe_that_stalls_can_be_played_and_left),
        cmocka_unit_test(test_the_focus_is_the_bulk),
        cmocka_unit_test(test_far_debris_is_left_out_unless_it_is_most_of_the_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
