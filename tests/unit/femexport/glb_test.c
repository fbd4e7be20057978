#include "fixture.h"
#include "player.h"

#include "common/testing.h"

static const double DEFAULT_TOLERANCE = 1.27e-3; /* 0.1% of the bar's diagonal */

typedef struct {
    test_player player;
    double error, normal_error; /* the largest distance; the largest root mean square */
    double reported;
    double reach;
    size_t meshes, bones, targets, hidden_frames;
} verdict;

static void compare(void *context, size_t frame, size_t body, const fem_body_state *body_state,
                    const fem_render_mesh *render_mesh)
{
    verdict *v = context;
    test_pose pose = test_player_pose(&v->player, body, (double)frame / TEST_FPS);
    EXPECT(pose.vertex_count == (body_state->present ? render_mesh->surface.vertex_count : 0));
    double sum = 0;
    for (size_t i = 0; i < pose.vertex_count; i++) {
        v->error = fem_max(v->error, fem_distance(pose.positions[i], render_mesh->positions[i]));
        sum += pow(fem_distance(pose.normals[i], fem_from_floats(render_mesh->normals[i])), 2);
    }
    v->normal_error = fem_max(v->normal_error, sqrt(sum / fem_max((double)pose.vertex_count, 1)));
    v->hidden_frames += !body_state->present;
    if (body == 0) {
        v->meshes = pose.mesh_count;
        v->bones = pose.bone_count;
        v->targets = pose.target_count;
        v->reach = fem_max(v->reach, pose.reach);
    } else {
        EXPECT(pose.bone_count == 0 && pose.target_count == 0);
    }
    test_pose_free(&pose);
}

/* Whatever else a test asks, the reported error must be the true one. */
static verdict judge(test_script script, animation_mode mode, double tolerance, size_t bones)
{
    FILE *recording = test_record(&script);
    test_export glb = test_run_export(
        recording, "glb", (job_settings){mode, .tolerance = tolerance, .max_bones = bones});
    verdict v = {test_player_open(&glb.bytes), .reported = glb.error};
    test_replay(recording, compare, &v);
    EXPECT(v.error <= v.reported);
    EXPECT_NEAR(v.reported, v.error, 5e-7 * (script.distance + 20));
    cJSON_Delete(v.player.json);
    free(glb.bytes.items);
    fclose(recording);
    return v;
}

static void stiff_pieces_get_one_bone_each(void **state)
{
    (void)state;
    verdict v = judge((test_script){40, .split_frame = 10}, MODE_BONES, 0, 256);
    EXPECT(v.meshes == 1 && v.bones == 2 && v.targets == 0);
    EXPECT(v.error < 1e-6 && v.normal_error < 1e-5);
}

static void stiff_pieces_are_nodes_by_default(void **state)
{
    (void)state;
    verdict v = judge((test_script){40, .split_frame = 10}, MODE_AUTO, 0, 256);
    EXPECT(v.meshes == 2 && v.bones == 0 && v.targets == 0);
    EXPECT(v.error < 1e-6 && v.normal_error < 1e-5);
}

static void soft_pieces_can_be_made_rigid_and_the_error_is_told(void **state)
{
    (void)state;
    verdict v = judge((test_script){40, .bend = 0.5, .split_frame = 10}, MODE_PIECES, 0, 256);
    EXPECT(v.meshes == 2 && v.bones == 0 && v.targets == 0 && v.error > DEFAULT_TOLERANCE);
}

/* An engine culls by a sphere round the node. The bar's own has a radius of 0.63 m. */
static void a_skinned_mesh_stays_round_its_node(void **state)
{
    (void)state;
    const test_script script = {60, .bend = 0.5, .split_frame = 10, .distance = 30};
    EXPECT_NEAR(judge(script, MODE_BONES, 0, 256).reach, 0.63, 0.01);
}

static void a_soft_body_gets_more_bones_for_a_finer_tolerance(void **state)
{
    (void)state;
    const test_script script = {40, .bend = 1};
    verdict coarse = judge(script, MODE_BONES, 0.02, 256), fine = judge(script, MODE_AUTO, 0, 256);
    EXPECT(coarse.error <= 0.02 && fine.error <= DEFAULT_TOLERANCE);
    EXPECT(1 < coarse.bones && coarse.bones < fine.bones && fine.bones < 100);
    EXPECT(fine.normal_error < 0.15);
}

static void soft_pieces_fit_in_either_mode(void **state)
{
    (void)state;
    const test_script script = {40, .bend = 0.5, .split_frame = 15};
    verdict bones = judge(script, MODE_BONES, 0, 256), morph = judge(script, MODE_MORPH, 0, 256);
    EXPECT(bones.bones > 2 && bones.error <= DEFAULT_TOLERANCE);
    EXPECT(morph.bones == 0 && morph.error <= DEFAULT_TOLERANCE && morph.normal_error < 0.03);
}

static void a_repeating_motion_needs_few_targets(void **state)
{
    (void)state;
    verdict v = judge((test_script){300, .bend = 1}, MODE_MORPH, 0, 256);
    EXPECT(v.error <= DEFAULT_TOLERANCE && v.normal_error < 0.03);
    EXPECT(v.targets >= 3 && v.targets <= 11);
}

static void what_bones_cannot_fit_becomes_morph_targets(void **state)
{
    (void)state;
    const test_script script = {12, .shiver = 0.01};
    verdict forced = judge(script, MODE_BONES, 0, 8), chosen = judge(script, MODE_AUTO, 0, 8);
    EXPECT(forced.bones == 8 && forced.error > DEFAULT_TOLERANCE);
    EXPECT(chosen.bones == 0 && chosen.targets <= 14 && chosen.error <= DEFAULT_TOLERANCE);
}

static void targets_stop_at_256_and_the_error_is_told(void **state)
{
    (void)state;
    verdict v = judge((test_script){280, .shiver = 0.002}, MODE_MORPH, 0, 256);
    EXPECT(v.targets <= 256 && v.error > DEFAULT_TOLERANCE && v.error < 0.005);
}

static void a_body_is_hidden_until_it_starts(void **state)
{
    (void)state;
    EXPECT(judge((test_script){12, .ball_frame = 5}, MODE_AUTO, 0, 256).hidden_frames == 5);
}

static void a_single_frame_is_a_plain_mesh(void **state)
{
    (void)state;
    verdict v = judge((test_script){1, .shiver = 0.01}, MODE_BONES, 0, 256);
    EXPECT(v.bones == 0 && v.targets == 0 && v.error < 1e-6);
}

static void a_distant_scene_fits_as_well(void **state)
{
    (void)state;
    const test_script script = {20, .bend = 0.3, .distance = 2000};
    EXPECT(judge(script, MODE_BONES, 0, 256).error <= DEFAULT_TOLERANCE);
    EXPECT(judge(script, MODE_MORPH, 0, 256).error <= DEFAULT_TOLERANCE);
}

static void a_tolerance_below_rounding_still_ends(void **state)
{
    (void)state;
    EXPECT(judge((test_script){10, .bend = 1}, MODE_AUTO, 1e-300, 8).error < 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stiff_pieces_get_one_bone_each),
        cmocka_unit_test(stiff_pieces_are_nodes_by_default),
        cmocka_unit_test(soft_pieces_can_be_made_rigid_and_the_error_is_told),
        cmocka_unit_test(a_skinned_mesh_stays_round_its_node),
        cmocka_unit_test(a_soft_body_gets_more_bones_for_a_finer_tolerance),
        cmocka_unit_test(soft_pieces_fit_in_either_mode),
        cmocka_unit_test(a_repeating_motion_needs_few_targets),
        cmocka_unit_test(what_bones_cannot_fit_becomes_morph_targets),
        cmocka_unit_test(targets_stop_at_256_and_the_error_is_told),
        cmocka_unit_test(a_body_is_hidden_until_it_starts),
        cmocka_unit_test(a_single_frame_is_a_plain_mesh),
        cmocka_unit_test(a_distant_scene_fits_as_well),
        cmocka_unit_test(a_tolerance_below_rounding_still_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
