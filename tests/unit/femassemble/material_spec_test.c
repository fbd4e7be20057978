#include "common/block.h"
#include "common/testing.h"
#include "prepare.h"

#define FIRST_CUBE "@box:0,0,0,1,1,1"
#define OFFSET(member) offsetof(preset, material.member)

/* A bar of three cubes, assembled. */
static fem_materials prepare(fem_body *body, assemble_settings *wanted)
{
    fem_error err;
    fem_pool pool = {0};
    fem_materials materials;
    fem_mesh mesh = test_block_mesh(3, 1, 1, 1, &pool);
    *body = test_solid_body("bar", &mesh);
    fem_text notes = {0};
    EXPECT_OK(prepare_body(body, wanted, &notes, &err));
    free(notes.items);
    EXPECT_OK(fem_body_get(body, &fem_materials_chunk, &materials, &err));
    spec_free(&wanted->materials);
    fem_pool_free(&pool);
    return materials;
}

static double ratio_of(const fem_materials *materials)
{
    return (materials->mass_damping / materials->frequency +
            materials->stiffness_damping * materials->frequency) /
           2;
}

static void test_numbers_alone_give_light_damping_and_nothing_else(void **state)
{
    (void)state;
    fem_error err;
    fem_body body;
    assemble_settings wanted = {0};
    EXPECT_OK(spec_add_number(&wanted.materials, OFFSET(young), "2e11", &err));
    fem_materials materials = prepare(&body, &wanted);
    const fem_material expected = {.young = 2e11, .poisson = 0.3, .density = 1000};
    EXPECT(materials.count == 1 && !materials.element_materials);
    assert_memory_equal(materials.table, &expected, sizeof expected);
    EXPECT_NEAR(ratio_of(&materials), 0.01, 1e-15);
    fem_body_free(&body);
}

static void test_numbers_override_a_preset_in_either_order(void **state)
{
    (void)state;
    fem_error err;
    fem_body body;
    assemble_settings wanted = {0};
    EXPECT_OK(spec_add_number(&wanted.materials, OFFSET(yield), "0", &err));
    EXPECT_OK(spec_add_preset(&wanted.materials, "steel", &err));
    EXPECT_OK(spec_add_number(&wanted.materials, OFFSET(density), "10", &err));
    fem_materials materials = prepare(&body, &wanted);
    EXPECT(materials.table->young == 2e11 && materials.table->yield == 0 &&
           materials.table->density == 10);
    EXPECT_NEAR(ratio_of(&materials), 0.02, 1e-15);
    fem_body_free(&body);
}

static void test_regions_lie_over_the_rest(void **state)
{
    (void)state;
    fem_error err;
    fem_body body;
    assemble_settings wanted = {.damping = 0.5, .has_damping = true};
    EXPECT_OK(spec_add_number(&wanted.materials, OFFSET(density), "7@box:0,0,0,2,1,1", &err));
    EXPECT_OK(spec_add_preset(&wanted.materials, "wood" FIRST_CUBE, &err));
    EXPECT_OK(spec_add_preset(&wanted.materials, "glass" FIRST_CUBE, &err));
    EXPECT_OK(spec_add_preset(&wanted.materials, "rubber", &err));
    fem_materials materials = prepare(&body, &wanted);
    const double young[] = {7e10, 2e6, 2e6}, density[] = {7, 7, 1100};
    EXPECT(materials.count == 3);
    for (size_t t = 0; t < 15; t++)
        EXPECT(fem_element_material(&materials, t)->young == young[t / 5] &&
               fem_element_material(&materials, t)->density == density[t / 5]);
    EXPECT_NEAR(ratio_of(&materials), 0.5, 1e-15);
    fem_body_free(&body);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers_alone_give_light_damping_and_nothing_else),
        cmocka_unit_test(test_numbers_override_a_preset_in_either_order),
        cmocka_unit_test(test_regions_lie_over_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
