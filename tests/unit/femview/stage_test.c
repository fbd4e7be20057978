/* Scenery and picking, against closed forms. */
#include "base/random.h"
#include "common/film.h"
#include "common/testing.h"
#include "fixture.h"
#include "stage/stage.h"

static const fem_vec3 FAR_OUT = {{5e6, 0, -3e6}};

typedef struct {
    fem_scene scene;
    fem_playback playback;
    stage_place place;
    stage shown;
} theatre;

/* The bar is stretched along x by `strain`. */
static void open_theatre(theatre *show, const stage_style *style, double strain)
{
    fem_error err;
    fem_pool pool = {0};
    *show = (theatre){0};
    FEM_PUSH(show->scene.bodies, fixture_bar(FAR_OUT));
    EXPECT_OK(fem_playback_start(&show->playback, &show->scene, &err));
    fem_frame frame = test_still_frame(&show->playback, &pool);
    for (size_t n = 0; n < frame.node_count; n++)
        frame.displacements[n][0] = (float)(strain * show->playback.states->mesh.nodes[n].x);
    EXPECT_OK(test_apply(&show->playback, &fem_frame_layout, &frame, &err));
    fem_aabb box = {FAR_OUT, fem_add(FAR_OUT, fem_vec(2, 1, 1))};
    camera_aim aim = {.yaw = 28, .pitch = 20, .zoom = 1};
    show->place = (stage_place){camera_frame(&aim, box, 640, 480), fem_aabb_centre(box), 0};
    EXPECT_OK(stage_set(&show->shown, &show->playback, style, &show->place, &err));
    fem_pool_free(&pool);
}

static void close_theatre(theatre *show)
{
    stage_free(&show->shown);
    fem_playback_free(&show->playback);
    fem_scene_free(&show->scene);
}

static size_t field_called(const char *name)
{
    size_t row = 0;
    while (strcmp(FIELDS[row].name, name) != 0)
        row++;
    return row;
}

static fem_vec3 vertex_of(const scenery *set, size_t index)
{
    return fem_scale(fem_from_floats(set->vertices.items[set->indices.items[index]].position),
                     set->unit);
}

static void test_a_stretched_bar_shows_hookes_stress(void **state)
{
    (void)state;
    theatre show;
    open_theatre(&show, &(stage_style){.colouring = field_called("stress")}, 0.011);
    const scenery *set = &show.shown.set;
    EXPECT(set->batches.count == 1 && set->batches.items->paint == PAINT_RAMP);
    for (size_t v = 0; v < set->vertices.count; v++)
        EXPECT_NEAR(set->vertices.items[v].paint[0], 0.011 * BAR_YOUNG, 0.1);
    EXPECT_NEAR(show.shown.peak, 11000, 0.1);
    EXPECT(set->low == 0 && set->high == 12000);
    close_theatre(&show);
}

static void test_micrometres_show_far_from_the_origin(void **state)
{
    (void)state;
    theatre show;
    open_theatre(&show, &(stage_style){.colouring = field_called("displacement")}, 5e-6);
    EXPECT_NEAR(show.shown.peak, 1e-5, 2e-9);
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < show.shown.set.indices.count; i++)
        box = fem_aabb_include(box, vertex_of(&show.shown.set, i));
    EXPECT_NEAR_VEC(fem_aabb_size(box), fem_vec(2.00001, 1, 1), 3e-7);
    close_theatre(&show);
}

/* The first plane lies on faces of the cage. */
static void test_a_section_has_the_area_of_the_cut(void **state)
{
    (void)state;
    const fem_vec3 normals[] = {{{1, 0, 0}}, {{0, 0, -1}}, {{0.8, 0.6, 0}}};
    const double areas[] = {1, 2, 1 / 0.8};
    for (size_t k = 0; k < FEM_COUNT(areas); k++) {
        theatre show;
        open_theatre(&show, &(stage_style){.section_normal = normals[k]}, 0);
        const scenery *set = &show.shown.set;
        EXPECT(set->caps.count == 1);
        scenery_span span = set->caps.items->face.span;
        double area = 0;
        for (size_t i = span.first; i < span.first + span.count; i += 3) {
            fem_vec3 a = vertex_of(set, i), b = vertex_of(set, i + 1), c = vertex_of(set, i + 2);
            area += fem_length(fem_cross(fem_sub(b, a), fem_sub(c, a))) / 2;
        }
        EXPECT_NEAR(area, areas[k], 1e-5);
        close_theatre(&show);
    }
}

/* A closed surface of F triangles has 3 F / 2 edges. */
static void test_the_cage_has_each_outer_edge_once(void **state)
{
    (void)state;
    theatre show;
    open_theatre(&show, &(stage_style){.shown[SHOW_CAGE] = true}, 0);
    EXPECT(show.shown.set.strokes.count == 3 * 80 / 2);
    close_theatre(&show);
}

static void test_the_mouse_finds_the_point_under_it(void **state)
{
    (void)state;
    theatre show;
    fem_random random = {7};
    stage_spot spot;
    open_theatre(&show, &(stage_style){0}, 0.25);
    const camera *view = &show.place.view;
    const fem_body_state *bar = show.playback.states;
    for (int i = 0; i < 100; i++) {
        fem_vec3 rest = {{fem_random_between(&random, 0, 2), fem_random_between(&random, 0, 1), 1}};
        fem_vec3 point = fem_add(FAR_OUT, fem_vec(1.25 * rest.x, rest.y, rest.z));
        fem_vec3 pixel = camera_project(view, point);
        EXPECT(
            stage_pick(&show.shown, camera_eye(view), camera_ray(view, pixel.x, pixel.y), &spot));
        EXPECT_NEAR_VEC(spot.rest, rest, 1e-6);
        EXPECT_NEAR_VEC(fem_material_point(bar, spot.tet, spot.rest), point, 1e-6);
        EXPECT(fem_distance(bar->mesh.nodes[spot.node], rest) < 0.36); /* half a cube's face */
    }
    EXPECT(!stage_pick(&show.shown, camera_eye(view), camera_ray(view, 0, 0), &spot));
    close_theatre(&show);
}

static void test_any_subject_is_wholly_in_view(void **state)
{
    (void)state;
    fem_random random = {1};
    for (int i = 0; i < 500; i++) {
        double scale = pow(10, fem_random_between(&random, -4, 4));
        fem_aabb box = {0};
        for (int axis = 0; axis < 3; axis++)
            box.high.at[axis] = scale * pow(10, fem_random_between(&random, -2, 0));
        camera_aim aim = {.yaw = fem_random_between(&random, -180, 180),
                          .pitch = fem_random_between(&random, -90, 90),
                          .zoom = 1};
        camera view = camera_frame(&aim, box, 100 + i, 400);
        for (int c = 0; c < 8; c++) {
            fem_vec3 corner = {
                {(c & 1) * box.high.x, (c / 2 & 1) * box.high.y, c < 4 ? 0 : box.high.z}};
            fem_vec3 pixel = camera_project(&view, corner);
            EXPECT(pixel.z > 0 && pixel.x > 0 && pixel.x < 100 + i && pixel.y > 0 && pixel.y < 400);
        }
    }
}

static void test_one_hot_spot_does_not_set_the_range(void **state)
{
    (void)state;
    float values[200] = {0};
    EXPECT(field_ceiling(values, 200) == 0);
    for (int i = 0; i < 200; i++)
        values[i] = i == 17 ? 1e9F : 370;
    EXPECT_NEAR(field_ceiling(values, 200), 400, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_stretched_bar_shows_hookes_stress),
        cmocka_unit_test(test_micrometres_show_far_from_the_origin),
        cmocka_unit_test(test_a_section_has_the_area_of_the_cut),
        cmocka_unit_test(test_the_cage_has_each_outer_edge_once),
        cmocka_unit_test(test_the_mouse_finds_the_point_under_it),
        cmocka_unit_test(test_any_subject_is_wholly_in_view),
        cmocka_unit_test(test_one_hot_spot_does_not_set_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
