/* The triggers of fracture and the splits that they give, on a bar that can part at its middle. */
#include "common/sheet.h"
#include "common/testing.h"
#include "world_fixture.h"

#include "fracture/fracture.h"
#include "model/snapshot.h"

static const fem_material RUBBER = {.young = 1e6, .density = 1000};

typedef struct {
    test_models models;
    sim_world *world;
    sim_body *body;
} bar;

static void build(bar *b, fem_trigger trigger, double value)
{
    b->world = test_world(&b->models.host, 0, false);
    test_add(b->world, test_bar(&b->models, RUBBER, trigger, value), fem_vec(0, 0, 0),
             fem_vec(0, 0, 0));
    b->body = b->world->bodies.items[0];
}

static void release(bar *b)
{
    sim_world_destroy(b->world);
    test_models_free(&b->models);
}

/* Returns how many splits a trigger finds. They are left among the world's. */
static size_t ask(bar *b, void (*trigger)(sim_fracture_query *query), double time)
{
    FEM_ENTER(&b->world->arena);
    sim_splits_free(&b->world->splits);
    trigger(&(sim_fracture_query){&b->world->bodies, .time = time, .step = TEST_STEP,
                                  .splits = &b->world->splits});
    return b->world->splits.list.count;
}

static void stretch(bar *b, double strain)
{
    sim_flex *flex = b->body->pieces.items[0]->flex;
    for (size_t n = 0; n < flex->model->node_count; n++)
        flex->state.u[n] = flex->state.z[n] = (fem_float4){(float)strain * flex->model->rest[n][0]};
    for (size_t p = 0; p < flex->model->patch_count; p++)
        sim_flex_evaluate(flex, p, flex->state.z);
}

static void a_timed_crack_copies_the_nodes_of_its_section_and_changes_nothing_yet(void **state)
{
    (void)state;
    bar b = {0};
    build(&b, FEM_TRIGGER_TIME, 1);
    EXPECT(ask(&b, sim_fracture_timed, 1 - 0.6 * TEST_STEP) == 0);
    EXPECT(ask(&b, sim_fracture_timed, 1 - 0.4 * TEST_STEP) == 1);
    const fem_split *split = b.world->splits.list.items;
    EXPECT(split->added_count == 9 && split->opened_count == 8 && b.body->pieces.count == 1);
    for (size_t i = 0; i < split->added_count; i++)
        EXPECT_NEAR(b.body->topology.mesh.nodes[split->parents[i]].x, 0.1, 1e-12);
    fem_error err;
    EXPECT_OK(fem_split_check(split, &b.body->topology, b.body->asset, &err));
    release(&b);
}

static void a_section_opens_at_its_strength_and_only_in_tension(void **state)
{
    (void)state;
    const double strength = 1e4, shares[] = {0.95, -3, 1.05};
    for (size_t i = 0; i < FEM_COUNT(shares); i++) {
        bar b = {0};
        build(&b, FEM_TRIGGER_STRENGTH, strength);
        stretch(&b, shares[i] * strength / RUBBER.young);
        EXPECT(ask(&b, sim_fracture_by_stress, 0) == (shares[i] > 1));
        release(&b);
    }
}

typedef struct {
    double mass, energy;
    fem_vec3 centre, momentum, angular_momentum; /* mass times centre; about the origin */
} totals;

static totals add_up(const sim_body *body)
{
    totals sum = {0};
    for (size_t p = 0; p < body->pieces.count; p++) {
        const sim_piece *piece = body->pieces.items[p];
        const sim_flex *flex = piece->flex;
        const sim_piece_state *frame = &piece->state;
        for (size_t n = 0; n < flex->model->node_count; n++) {
            double mass = flex->model->masses[n];
            fem_vec3 arm = fem_mat_apply(frame->rotation,
                                         fem_from_float4(flex->model->rest[n] + flex->state.u[n]));
            fem_vec3 point = fem_add(frame->centre, arm);
            fem_vec3 velocity =
                fem_add(fem_add(frame->velocity, fem_cross(frame->spin, arm)),
                        fem_mat_apply(frame->rotation, fem_from_float4(flex->state.d[n])));
            sum.mass += mass;
            sum.energy += mass * fem_dot(velocity, velocity) / 2;
            sum.centre = fem_add_scaled(sum.centre, mass, point);
            sum.momentum = fem_add_scaled(sum.momentum, mass, velocity);
            sum.angular_momentum =
                fem_add_scaled(sum.angular_momentum, mass, fem_cross(point, velocity));
        }
    }
    return sum;
}

static bool apply(bar *b)
{
    FEM_ENTER(&b->world->arena);
    bool applied = sim_split_apply(&b->world->bodies, b->world->splits.list.items, TEST_STEP);
    sim_body_commit(b->body);
    return applied;
}

static void a_split_keeps_mass_momentum_and_kinetic_energy(void **state)
{
    (void)state;
    fem_random random = {5};
    for (int trial = 0; trial < 10; trial++) {
        bar b = {0};
        build(&b, FEM_TRIGGER_TIME, 1);
        sim_piece *whole = b.body->pieces.items[0];
        whole->state.spin = test_random_vector(&random, 10);
        for (size_t n = 0; n < whole->flex->model->node_count; n++) {
            whole->flex->state.u[n] = fem_float4_from(test_random_vector(&random, 0.005));
            whole->flex->state.d[n] = fem_float4_from(test_random_vector(&random, 1));
        }
        totals before = add_up(b.body);
        EXPECT(ask(&b, sim_fracture_timed, 1) == 1 && apply(&b) && b.body->pieces.count == 2);
        totals after = add_up(b.body);
        EXPECT_NEAR(b.body->pieces.items[0]->mass, 1, 1e-9);
        EXPECT_NEAR(after.mass, before.mass, 1e-6);
        EXPECT_NEAR(after.energy, before.energy, 1e-5);
        EXPECT_NEAR_VEC(after.centre, before.centre, 1e-7);
        EXPECT_NEAR_VEC(after.momentum, before.momentum, 1e-6);
        EXPECT_NEAR_VEC(after.angular_momentum, before.angular_momentum, 1e-6);
        release(&b);
    }
}

static void a_foreign_split_whose_pieces_cut_through_elements_is_refused(void **state)
{
    (void)state;
    bar b = {0};
    build(&b, FEM_TRIGGER_TIME, 1);
    EXPECT(ask(&b, sim_fracture_timed, 1) == 1);
    b.world->splits.list.items->node_pieces[0] ^= 1;
    b.body->has_foreign_split = true;
    EXPECT(!apply(&b) && b.body->pieces.count == 1 && b.body->topology.split_count == 0);
    test_run(b.world, 1);
    release(&b);
}

/* One body of two square sheets, the second half as wide. */
static void the_frequency_of_a_piece_of_shell_goes_as_one_over_its_size_squared(void **state)
{
    (void)state;
    test_models models = {0};
    fem_vec3 nodes[8] = {{{0, 0, 0}}, {{0, 0, 2}}, {{2, 0, 2}}, {{2, 0, 0}},
                         {{3, 0, 0}}, {{3, 0, 1}}, {{4, 0, 1}}, {{4, 0, 0}}};
    uint32_t faces[2][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}};
    double thickness[8] = {0.01, 0.01, 0.01, 0.01, 0.01, 0.01, 0.01, 0.01};
    fem_body body = test_shell_body(&(fem_mesh){
        .node_count = 8, .nodes = nodes, .face_count = 2, .faces = faces, .thickness = thickness});
    fem_material rubber = RUBBER;
    fem_body_put(&body, &fem_materials_chunk,
                 &(fem_materials){"corotated", 1, 1, &rubber, .frequency = 10});
    sim_world *world;
    test_lone_piece(&world, &models, body);
    const sim_pieces *pieces = &world->bodies.items[0]->pieces;
    EXPECT(pieces->count == 2);
    EXPECT_NEAR(pieces->items[0]->frequency, 10, 1e-9);
    EXPECT_NEAR(pieces->items[1]->frequency, 40, 1e-9);
    sim_world_destroy(world);
    test_models_free(&models);
}

static void a_fragment_with_no_collision_triangles_lands_on_the_floor(void **state)
{
    (void)state;
    const double moduli[] = {1e6, 2e11}; /* it stays deformable, or turns rigid */
    for (size_t i = 0; i < FEM_COUNT(moduli); i++) {
        bar b = {.models.bare_end = true};
        fem_material material = {.young = moduli[i], .density = 1000};
        b.world = test_world(&b.models.host, 9.81, true);
        test_add(b.world, test_bar(&b.models, material, FEM_TRIGGER_TIME, 0.05),
                 fem_vec(0, 0.05, 0), fem_vec(0, 0, 0));
        test_run(b.world, 60);
        const sim_pieces *pieces = &b.world->bodies.items[0]->pieces;
        EXPECT(pieces->count == 2);
        for (size_t p = 0; p < pieces->count; p++)
            EXPECT_NEAR(pieces->items[p]->state.centre.y, 0.02, 0.05);
        release(&b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timed_crack_copies_the_nodes_of_its_section_and_changes_nothing_yet),
        cmocka_unit_test(a_section_opens_at_its_strength_and_only_in_tension),
        cmocka_unit_test(a_split_keeps_mass_momentum_and_kinetic_energy),
        cmocka_unit_test(a_foreign_split_whose_pieces_cut_through_elements_is_refused),
        cmocka_unit_test(the_frequency_of_a_piece_of_shell_goes_as_one_over_its_size_squared),
        cmocka_unit_test(a_fragment_with_no_collision_triangles_lands_on_the_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
