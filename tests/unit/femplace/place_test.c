#include "common/block.h"
#include "common/testing.h"
#include "place.h"

typedef struct {
    fem_option_parser *parse;
    const char *text;
} word;

/* Runs one femplace on the body. Vectors go to the translation. The list ends with {0}. */
static fem_placement place(fem_body *body, const word *words)
{
    fem_error err;
    place_request request = {.rotation = fem_mat_identity()};
    for (; words->parse; words++) {
        fem_option option = {.name = "option", .value = "VALUE", .target = &request.actions};
        if (words->parse == option_sum)
            option.target = &request.translation;
        if (words->parse == option_rotate)
            option.target = &request.rotation;
        EXPECT_OK(words->parse(&option, words->text, &err));
    }
    fem_placement placed;
    EXPECT_OK(place_body(body, &(fem_scene){0}, &request, &err));
    EXPECT_OK(fem_placement_get(body, &placed, &err));
    place_request_free(&request);
    return placed;
}
#define PLACE(body, ...) place((body), (const word[]){__VA_ARGS__, {0}})

/* Two unit cubes along x. */
static fem_body make_bar(void)
{
    fem_pool pool = {0};
    fem_mesh mesh = test_block_mesh(2, 1, 1, 1, &pool);
    fem_body body = test_solid_body("bar", &mesh);
    fem_pool_free(&pool);
    return body;
}

static fem_vec3 where(const fem_placement *placed, fem_vec3 rest)
{
    return fem_add(placed->translation, fem_mat_apply(placed->rotation, rest));
}

static void test_rotation_comes_first_and_placements_compose(void **state)
{
    (void)state;
    fem_body body = make_bar();
    fem_placement placed = PLACE(&body, {option_sum, "10,0,0"}, {option_rotate, "0,0,5,90"});
    EXPECT_NEAR_VEC(where(&placed, fem_vec(1, 0, 0)), fem_vec(10, 1, 0), 1e-14);
    placed = PLACE(&body, {option_rotate, "1,0,0,90"}, {option_rotate, "0,1,0,90"},
                   {option_sum, "0,2,0"});
    EXPECT_NEAR_VEC(where(&placed, fem_vec(1, 0, 0)), fem_vec(1, 2, -10), 1e-14);
    EXPECT(placed.friction == FEM_DEFAULT_FRICTION && placed.restitution == 0);
    fem_body_free(&body);
}

static void test_pins_of_one_node_join(void **state)
{
    (void)state;
    fem_body body = make_bar();
    PLACE(&body, {option_pin, "x@box:0,0,0,0,1,1"}, {option_pin, "near:2,1,1"});
    fem_placement placed = PLACE(&body, {option_pin, "z@near:0,0,0"});
    const uint32_t expected[][2] = {{0, 5}, {3, 1}, {6, 1}, {9, 1}, {11, 7}};
    EXPECT(placed.pin_count == FEM_COUNT(expected));
    assert_memory_equal(placed.pins, expected, sizeof expected);
    placed = PLACE(&body, {option_pin, "y"});
    EXPECT(placed.pin_count == 12 && placed.pins[0][1] == 7 && placed.pins[1][1] == 2);
    fem_body_free(&body);
}

static void test_loads_are_added_to_the_earlier_ones(void **state)
{
    (void)state;
    fem_body body = make_bar();
    PLACE(&body, {option_force, "0,-5,0"}, {option_move, "1,2,3,0.5,1@near:0,0,0"},
          {option_glue, "wall@near:1,0,0"});
    fem_placement placed = PLACE(&body, {option_force, "7,0,0@near:2,0,0"},
                                 {option_turn, "2,0,0,180,1,2,3@box:2,-9,-9,9,9,99"});
    EXPECT(placed.force_count == 2 && placed.forces[0].y == -5 && placed.forces[1].x == 7);
    EXPECT(placed.forced_count == 13 && placed.forced[12][0] == 2 && placed.forced[12][1] == 1);
    EXPECT(placed.move_count == 2 && placed.prescribed_count == 5 && placed.prescribed[4][1] == 1);
    const fem_prescribed_motion *moves = placed.moves;
    EXPECT(moves[0].translation.z == 3 && moves[0].start == 0.5 && moves[0].end == 1 &&
           moves[0].release < 0);
    EXPECT(moves[1].release == 3 && fem_length(moves[1].translation) == 0);
    EXPECT_NEAR_VEC(moves[1].rotation, fem_vec(FEM_PI, 0, 0), 1e-15);
    EXPECT_NEAR_VEC(moves[1].pivot, fem_vec(2, 0.5, 0.5), 0);
    EXPECT(placed.glued_count == 1 && placed.glued[0][0] == 1 &&
           strcmp(placed.glue_bodies[0], "wall") == 0);
    fem_body_free(&body);
}

static void test_a_rigid_body_is_one_node(void **state)
{
    (void)state;
    fem_body body = test_ball_body("ball", 2, 1);
    fem_placement placed = PLACE(&body, {option_pin, "xyz@all"}, {option_force, "0,1,0"},
                                 {option_force, "0,1,0@near:2,0,0"});
    EXPECT(placed.pin_count == 1 && placed.pins[0][1] == FEM_ALL_AXES);
    EXPECT(placed.force_points[0].x == 0 && placed.force_points[1].x == 2 &&
           placed.forced_count == 2);
    placed = PLACE(&body, {option_pin, "all"});
    EXPECT(placed.pin_count == 1 && placed.pins[0][1] == (FEM_ALL_AXES | FEM_FIXED_ROTATION));
    fem_body_free(&body);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rotation_comes_first_and_placements_compose),
        cmocka_unit_test(test_pins_of_one_node_join),
        cmocka_unit_test(test_loads_are_added_to_the_earlier_ones),
        cmocka_unit_test(test_a_rigid_body_is_one_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
