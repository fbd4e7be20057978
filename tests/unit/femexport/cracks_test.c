/* What a GLB shows of a body that breaks, measured by the area of its triangles. */
#include "fixture.h"
#include "player.h"

#include "common/testing.h"

enum { FPS = 60, MAX_FRAMES = 16 };

/* A spinning bar that parts at frame 4, and again at frame 8. A third crack never opens. */
#define BAR(material)                                                                              \
    "meshgen box --size 0.4,0.1,0.1 | mesh2tet --res 8 | femassemble " material " |"               \
    "crackmark --plane 0.1,0,0,1,0,0 --at 0.045 | crackmark --plane -0.1,0,0,1,0,0 --at 0.11 |"    \
    "crackmark --plane 0,0,0,1,0,0 --at 9 | skinbind | femplace --spin 0,12,0 |"                   \
    "femstep --frames 10 2>/dev/null"

static const char VASE[] = "meshgen vase --res 20 | mesh2shell --thickness 0.005 --extrude vertex |"
                           "femassemble --material glass | crackmark --style large |"
                           "femplace --rotate 1,0,-1,50 --translate 0,0.3,0 --velocity 0,-5,0 |"
                           "femstep --floor 0 --frames 8 2>/dev/null | skinbind";

typedef struct {
    size_t count;
    double exposed[MAX_FRAMES]; /* [m^2] */
} areas;

static void measure(void *context, size_t frame, size_t body, const fem_body_state *body_state,
                    const fem_render_mesh *render_mesh)
{
    (void)body, (void)body_state;
    areas *found = context;
    EXPECT(frame < MAX_FRAMES);
    found->count = frame + 1;
    for (size_t t = 0; t < render_mesh->surface.triangle_count; t++) {
        const uint32_t *v = render_mesh->surface.triangles[t];
        const fem_vec3 *p = render_mesh->positions;
        double area =
            fem_length(fem_cross(fem_sub(p[v[1]], p[v[0]]), fem_sub(p[v[2]], p[v[0]]))) / 2;
        found->exposed[frame] += render_mesh->triangle_hidden[t] ? 0 : area;
    }
}

static double area_at(const test_player *player, double frame)
{
    test_pose pose = test_player_pose(player, 0, frame / FPS);
    test_pose_free(&pose);
    return pose.area;
}

/* Between two frames the pieces are parting, so the later one's faces must show. */
static areas expect_exposed_faces(FILE *recording, animation_mode mode, double share)
{
    areas truth = {0};
    test_replay(recording, measure, &truth);
    test_export glb = test_run_export(recording, "glb", (job_settings){mode, .max_bones = 256});
    test_player player = test_player_open(&glb.bytes);
    for (size_t f = 0; f < truth.count; f++) {
        EXPECT_NEAR(area_at(&player, (double)f), truth.exposed[f], share * truth.exposed[f]);
        if (f > 0)
            EXPECT_NEAR(area_at(&player, (double)f - 0.5), truth.exposed[f],
                        0.02 * truth.exposed[f]);
    }
    cJSON_Delete(player.json);
    free(glb.bytes.items);
    return truth;
}

static void inner_faces_appear_as_each_crack_opens(void **state)
{
    (void)state;
    FILE *recording = test_record_command(BAR("--material concrete --strength 1e12"));
    for (animation_mode mode = MODE_AUTO; mode <= MODE_MORPH; mode++) {
        areas truth = expect_exposed_faces(recording, mode, 1e-3);
        EXPECT_NEAR(truth.exposed[3], 0.18, 1e-4);
        EXPECT_NEAR(truth.exposed[4], 0.20, 1e-3);
        EXPECT_NEAR(truth.exposed[10], 0.22, 1e-3);
    }
    fclose(recording);
}

static void inner_faces_appear_in_a_soft_body(void **state)
{
    (void)state;
    FILE *recording = test_record_command(BAR("--young 1e5 --density 1000"));
    expect_exposed_faces(recording, MODE_BONES, 5e-3);
    expect_exposed_faces(recording, MODE_MORPH, 5e-3);
    fclose(recording);
}

static void the_shards_of_a_remeshed_shell_are_rigid(void **state)
{
    (void)state;
    FILE *recording = test_record_command(VASE);
    areas truth = expect_exposed_faces(recording, MODE_PIECES, 1e-4);
    EXPECT(truth.exposed[8] > 1.01 * truth.exposed[0]);
    test_export glb = test_run_export(recording, "glb", (job_settings){.mode = MODE_PIECES});
    EXPECT(glb.error < 1e-5);
    free(glb.bytes.items);
    fclose(recording);
}

static void all_faces_show_from_the_start_if_asked(void **state)
{
    (void)state;
    FILE *recording = test_record_command(BAR("--material concrete --strength 1e12"));
    for (inner_faces faces = FACES_ALL; faces <= FACES_TRIMMED; faces++) {
        test_export glb = test_run_request(recording, "glb", (job_settings){0},
                                           (selection_request){.faces = faces});
        test_player player = test_player_open(&glb.bytes);
        EXPECT_NEAR(area_at(&player, 0), faces == FACES_ALL ? 0.24 : 0.22, 1e-3);
        cJSON_Delete(player.json);
        free(glb.bytes.items);
    }
    fclose(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inner_faces_appear_as_each_crack_opens),
        cmocka_unit_test(inner_faces_appear_in_a_soft_body),
        cmocka_unit_test(the_shards_of_a_remeshed_shell_are_rigid),
        cmocka_unit_test(all_faces_show_from_the_start_if_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
