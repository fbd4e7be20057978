/* Draw lists and picking, against closed forms. */
#include "base/random.h"
#include "common/recording.h"
#include "common/testing.h"
#include "fixture.h"
#include "scene/builder.h"

static const fem_vec3 FAR_OUT = {{5e6, 0, -3e6}};

typedef struct {
    fem_scene scene;
    fem_playback playback;
    view_setup place;
    scene_builder builder;
} fixture;

/* The bar is stretched along x by `strain`. */
static void open_fixture(fixture *player, const view_style *style, double strain)
{
    fem_error err;
    fem_pool pool = {0};
    *player = (fixture){0};
    FEM_PUSH(player->scene.bodies, fixture_bar(FAR_OUT));
    EXPECT_OK(fem_playback_start(&player->playback, &player->scene, &err));
    fem_frame frame = test_still_frame(&player->playback, &pool);
    for (size_t n = 0; n < frame.node_count; n++)
        frame.displacements[n][0] =
            (float)(strain * player->playback.states->topology.mesh.nodes[n].x);
    EXPECT_OK(test_apply(&player->playback, &fem_frame_layout, &frame, &err));
    fem_aabb box = {FAR_OUT, fem_add(FAR_OUT, fem_vec(2, 1, 1))};
    camera_aim aim = {.yaw = 28, .pitch = 20, .zoom = 1};
    player->place = (view_setup){camera_frame(&aim, box, 640, 480), fem_aabb_centre(box), 0};
    EXPECT_OK(builder_build(&player->builder, &player->playback, style, &player->place, &err));
    fem_pool_free(&pool);
}

static void close_fixture(fixture *player)
{
    builder_free(&player->builder);
    fem_playback_free(&player->playback);
    fem_scene_free(&player->scene);
}

static size_t field_called(const char *name)
{
    size_t row = 0;
    while (strcmp(FIELDS[row].name, name) != 0)
        row++;
    return row;
}

static fem_vec3 vertex_of(const draw_list *list, size_t index)
{
    return fem_scale(fem_from_floats(list->vertices.items[list->indices.items[index]].position),
                     list->unit);
}

static void test_a_stretched_bar_shows_hookes_stress(void **state)
{
    (void)state;
    fixture player;
    open_fixture(&player, &(view_style){.colouring = field_called("stress")}, 0.011);
    const draw_list *list = &player.builder.list;
    EXPECT(list->batches.count == 1 && list->batches.items->paint == PAINT_RAMP);
    for (size_t v = 0; v < list->vertices.count; v++)
        EXPECT_NEAR(list->vertices.items[v].paint[0], 0.011 * BAR_YOUNG, 0.1);
    EXPECT_NEAR(player.builder.peak, 11000, 0.1);
    EXPECT(list->low == 0 && list->high == 12000);
    close_fixture(&player);
}

static void test_micrometres_show_far_from_the_origin(void **state)
{
    (void)state;
    fixture player;
    open_fixture(&player, &(view_style){.colouring = field_called("displacement")}, 5e-6);
    EXPECT_NEAR(player.builder.peak, 1e-5, 2e-9);
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < player.builder.list.indices.count; i++)
        box = fem_aabb_include(box, vertex_of(&player.builder.list, i));
    EXPECT_NEAR_VEC(fem_aabb_size(box), fem_vec(2.00001, 1, 1), 3e-7);
    close_fixture(&player);
}

/* The first plane lies on faces of the cage. */
static void test_a_section_has_the_area_of_the_cut(void **state)
{
    (void)state;
    const fem_vec3 normals[] = {{{1, 0, 0}}, {{0, 0, -1}}, {{0.8, 0.6, 0}}};
    const double areas[] = {1, 2, 1 / 0.8};
    for (size_t k = 0; k < FEM_COUNT(areas); k++) {
        fixture player;
        open_fixture(&player, &(view_style){.section_normal = normals[k]}, 0);
        const draw_list *list = &player.builder.list;
        EXPECT(list->caps.count == 1);
        index_span span = list->caps.items->face.span;
        double area = 0;
        for (size_t i = span.first; i < span.first + span.count; i += 3) {
            fem_vec3 a = vertex_of(list, i), b = vertex_of(list, i + 1), c = vertex_of(list, i + 2);
            area += fem_length(fem_cross(fem_sub(b, a), fem_sub(c, a))) / 2;
        }
        EXPECT_NEAR(area, areas[k], 1e-5);
        close_fixture(&player);
    }
}

/* A closed surface of F triangles has 3 F / 2 edges. */
static void test_the_cage_has_each_outer_edge_once(void **state)
{
    (void)state;
    fixture player;
    open_fixture(&player, &(view_style){.shown[SHOW_CAGE] = true}, 0);
    EXPECT(player.builder.list.lines.count == 3 * 80 / 2);
    close_fixture(&player);
}

static void test_the_mouse_finds_the_point_under_it(void **state)
{
    (void)state;
    fixture player;
    fem_random random = {7};
    pick_hit picked;
    open_fixture(&player, &(view_style){0}, 0.25);
    const camera *view = &player.place.view;
    const fem_body_state *bar = player.playback.states;
    for (int i = 0; i < 100; i++) {
        fem_vec3 rest = {{fem_random_between(&random, 0, 2), fem_random_between(&random, 0, 1), 1}};
        fem_vec3 point = fem_add(FAR_OUT, fem_vec(1.25 * rest.x, rest.y, rest.z));
        fem_vec3 pixel = camera_project(view, point);
        EXPECT(builder_pick(&player.builder, camera_eye(view), camera_ray(view, pixel.x, pixel.y),
                            &picked));
        EXPECT_NEAR_VEC(picked.rest, rest, 1e-6);
        EXPECT_NEAR_VEC(fem_material_point(bar, picked.tet, picked.rest), point, 1e-6);
        EXPECT(fem_distance(bar->topology.mesh.nodes[picked.node], rest) <
               0.36); /* half a cube's face */
    }
    EXPECT(!builder_pick(&player.builder, camera_eye(view), camera_ray(view, 0, 0), &picked));
    close_fixture(&player);
}

static void test_any_focus_is_wholly_in_view(void **state)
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
        cmocka_unit_test(test_any_focus_is_wholly_in_view),
        cmocka_unit_test(test_one_hot_spot_does_not_set_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
