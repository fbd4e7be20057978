/* The force kernel's plasticity against a plain version in double precision. */
#include "base/rotation.h"
#include "common/block.h"
#include "common/random.h"
#include "common/recording.h"
#include "common/testing.h"
#include "world_fixture.h"

static const fem_material STEEL = {2e11, 0.3, 7850, .yield = 2.5e8, .hardening = 2e9};
static const fem_material CLAY = {2e6, 0.4, 1800, .yield = 2e4, .hardening = 4e4};
static const char *const TURNING_LAWS[] = {"corotated", "stvk", "neohookean"};

/* A cube of five tets, all of which are given the same deformation. */
typedef struct {
    test_models models;
    sim_world *world;
    fem_mesh mesh;
    fem_material material;
    sim_flex *flex;
    bool portable;
} sample;

static sample sample_of(fem_material material, const char *law, bool portable)
{
    sample cube = {.material = material, .portable = portable};
    cube.mesh = test_block_mesh(1, 1, 1, 1, &cube.models.pool);
    fem_body body = test_solid_body("cube", &cube.mesh);
    test_set_material(&body, law, material);
    fem_coarse_grid_put(&body, &cube.mesh);
    cube.flex = test_lone_piece(&cube.world, &cube.models, body)->flex;
    return cube;
}

static void release(sample *cube)
{
    sim_world_destroy(cube->world);
    test_models_free(&cube->models);
}

static fem_mat3 plus_identity(fem_mat3 m, double share)
{
    return fem_mat_add_scaled(m, share, fem_mat_identity());
}

static double norm(fem_mat3 m)
{
    return sqrt(fem_mat_dot(m, m));
}

static fem_mat3 deviator(fem_mat3 m)
{
    return plus_identity(m, -fem_mat_trace(m) / 3);
}

/* Takes a step to the deformation gradient f. Returns the Kirchhoff stress within that step. */
static fem_mat3 deform(sample *cube, fem_mat3 f)
{
    sim_flex *flex = cube->flex;
    const sim_flex_model *model = flex->model;
    fem_float4 u[8];
    for (size_t n = 0; n < 8; n++)
        u[n] =
            fem_float4_from(fem_mat_apply(plus_identity(f, -1), cube->mesh.nodes[model->nodes[n]]));

    (cube->portable ? sim_patch_evaluate_portable : FEM_DISPATCH(sim_patch_evaluate))(flex, 0, u);
    (cube->portable ? sim_patch_commit_portable : FEM_DISPATCH(sim_patch_commit))(flex, 0, u);
    fem_mat3 piola = {0}; /* the sum of force times position, over a volume of 1 */
    for (size_t slot = 0; slot < model->slot_count; slot++)
        piola = fem_mat_add_scaled(
            piola, 1,
            fem_mat_outer(fem_from_float4(flex->work.slot_gradients[slot]),
                          cube->mesh.nodes[model->nodes[model->slot_nodes[slot]]]));
    return model->law->objective ? fem_mat_mul(piola, fem_mat_transpose(f)) : piola;
}

/* Fp^-1 and the plastic strain. */
typedef struct {
    fem_mat3 inverse;
    double strain;
} history;

static history history_of(const sample *cube)
{
    fem_plastic state = {0};
    sim_plasticity_get(cube->flex, 0, &state);
    return (history){
        plus_identity(fem_mat_rows(fem_from_floats(state.offset), fem_from_floats(state.offset + 3),
                                   fem_from_floats(state.offset + 6)),
                      1),
        state.strain};
}

static fem_mat3 apply(double (*function)(double), fem_mat3 symmetric)
{
    fem_mat3 axes, diagonal = {0};
    fem_vec3 values = fem_mat_eigen(symmetric, &axes);
    for (int i = 0; i < 3; i++)
        diagonal.row[i].at[i] = function(values.at[i]);
    return fem_mat_rotate(fem_mat_transpose(axes), diagonal);
}

/* Hencky elasticity, with the return map in principal axes. */
static fem_mat3 reference(history *past, const fem_material *material, fem_mat3 f)
{
    double mu = fem_material_mu(material);
    fem_mat3 elastic = fem_mat_mul(f, past->inverse);
    fem_mat3 shear =
        deviator(fem_mat_scale(apply(log, fem_mat_mul(fem_mat_transpose(elastic), elastic)), 0.5));
    double size = sqrt(2.0 / 3) * norm(shear);
    double flow = fem_max(3 * mu * size - material->yield - material->hardening * past->strain, 0) /
                  (3 * mu + material->hardening);
    past->inverse = fem_mat_mul(past->inverse, apply(exp, fem_mat_scale(shear, -flow / size)));
    past->strain += flow;
    elastic = fem_mat_mul(f, past->inverse);
    fem_mat3 strain =
        fem_mat_scale(apply(log, fem_mat_mul(elastic, fem_mat_transpose(elastic))), 0.5);
    return plus_identity(fem_mat_scale(strain, 2 * mu),
                         fem_material_lambda(material) * fem_mat_trace(strain));
}

/* A stretch that keeps the volume. */
static fem_mat3 random_stretch(fem_random *random, double size)
{
    fem_mat3 m;
    for (int i = 0; i < 3; i++)
        m.row[i] = test_random_vector(random, size / 2);
    return apply(exp, deviator(fem_mat_add_scaled(m, 1, fem_mat_transpose(m))));
}

static fem_mat3 drawn_out(double strain)
{
    fem_mat3 f = fem_mat_diagonal(exp(-strain / 2));
    f.row[0].x = exp(strain);
    return f;
}

static double von_mises(fem_mat3 stress)
{
    return sqrt(1.5) * norm(deviator(stress));
}

static void test_random_paths_match_the_reference(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 120; seed++) {
        fem_random random = {seed};
        sample cube = sample_of(STEEL, TURNING_LAWS[seed % 3], seed % 2);
        history past = {.inverse = fem_mat_identity()};
        fem_mat3 f = fem_mat_identity();
        for (int step = 0; step < 20; step++) {
            f = fem_mat_mul(
                random_stretch(&random, pow(10, fem_random_between(&random, -3.5, -0.8))), f);
            f = fem_mat_mul(fem_rotation_from_vector(test_random_vector(&random, 2)), f);
            fem_mat3 stress = deform(&cube, f), expected = reference(&past, &STEEL, f);
            /* The laws differ from Hencky's in proportion to the elastic strain. */
            EXPECT_NEAR(norm(fem_mat_add_scaled(stress, -1, expected)), 0,
                        (1e-3 + 5 * norm(expected) / STEEL.young) * (norm(expected) + STEEL.yield));
            EXPECT_NEAR(norm(fem_mat_add_scaled(history_of(&cube).inverse, -1, past.inverse)), 0,
                        2e-4);
            EXPECT_NEAR(history_of(&cube).strain, past.strain, 2e-4);
            EXPECT_NEAR(fem_mat_det(history_of(&cube).inverse), 1, 1e-6);
        }
        release(&cube);
    }
}

static void test_one_step_is_as_good_as_a_thousand(void **state)
{
    (void)state;
    const fem_material table[] = {STEEL, CLAY};
    for (size_t i = 0; i < 6; i++)
        for (int steps = 1; steps <= 1000; steps *= 10) {
            const fem_material *material = &table[i / 3];
            sample cube = sample_of(*material, TURNING_LAWS[i % 3], false);
            fem_mat3 stress = {0};
            for (int step = 1; step <= steps; step++)
                stress = deform(&cube, drawn_out(0.25 * step / steps));
            double mu = fem_material_mu(material), strain = history_of(&cube).strain;
            EXPECT_NEAR(strain, (0.75 * mu - material->yield) / (3 * mu + material->hardening),
                        5e-4);
            EXPECT_NEAR(von_mises(stress) / (material->yield + material->hardening * strain), 1,
                        5e-3);
            release(&cube);
        }
}

static void test_nothing_is_kept_below_yield_or_from_rotation(void **state)
{
    (void)state;
    fem_random random = {1};
    double yield_strain = STEEL.yield / (3 * fem_material_mu(&STEEL));
    for (size_t law = 0; law < 3; law++) {
        sample cube = sample_of(STEEL, TURNING_LAWS[law], false);
        for (int i = 0; i < 100; i++)
            deform(&cube, fem_mat_mul(fem_rotation_from_vector(test_random_vector(&random, 3)),
                                      drawn_out(0.99 * yield_strain)));
        deform(&cube, fem_mat_diagonal(0.98)); /* pressure alone, of forty times the yield stress */
        EXPECT(!cube.flex->state.yielded[0]);
        deform(&cube, drawn_out(1.01 * yield_strain));
        EXPECT(history_of(&cube).strain > 0);
        release(&cube);
    }
}

static void test_linear_elasticity_flows_additively(void **state)
{
    (void)state;
    sample cube = sample_of(STEEL, "linear", false);
    double mu = fem_material_mu(&STEEL);
    double flow = (3 * mu * 0.1 - STEEL.yield) / (3 * mu + STEEL.hardening);
    fem_mat3 f = fem_mat_identity();
    for (int step = 1; step <= 2; step++) {
        f.row[0].y = sqrt(3) * 0.05 * step;
        fem_mat3 stress = deform(&cube, f);
        EXPECT(step == 1 ||
               fabs(von_mises(stress) / (STEEL.yield + STEEL.hardening * flow) - 1) < 1e-4);
    }
    EXPECT_NEAR(history_of(&cube).strain, flow, 1e-7);
    release(&cube);
}

static void test_creep_relaxes_at_its_rate(void **state)
{
    (void)state;
    sample cube = sample_of((fem_material){1e9, 0.3, 1000, .creep = 2}, "neohookean", false);
    double before = von_mises(deform(&cube, drawn_out(1e-3))), after = 0;
    cube.flex->work.elapsed = 1e-3;
    for (int step = 0; step < 1000; step++)
        after = von_mises(deform(&cube, drawn_out(1e-3)));
    EXPECT_NEAR(after / before, exp(-2), 0.005 * exp(-2));
    release(&cube);
}

/* The kernel is shown the strain `damping` ahead of the time. */
static void test_damping_does_not_put_the_flow_ahead(void **state)
{
    (void)state;
    fem_material material = STEEL;
    material.hardening = 0;
    sample cube = sample_of(material, "neohookean", false);
    cube.flex->work.elapsed = 0.01;
    cube.flex->work.damping = 0.03;
    for (int step = 1; step <= 50; step++)
        EXPECT_NEAR(von_mises(deform(&cube, drawn_out(0.002 * (step + 3)))) / STEEL.yield, 1, 5e-3);
    EXPECT_NEAR(history_of(&cube).strain, 0.1 - STEEL.yield / (3 * fem_material_mu(&STEEL)), 1e-5);
    release(&cube);
}

static void test_crushing_leaves_a_sound_state(void **state)
{
    (void)state;
    sample cube = sample_of(CLAY, "neohookean", false);
    fem_mat3 f = fem_mat_identity();
    for (int step = 0; step < 20; step++) {
        f.row[0].x = -0.1 * step;
        EXPECT(isfinite(norm(deform(&cube, f))));
    }
    EXPECT(history_of(&cube).strain == 0);
    for (int step = 1; step <= 500; step++)
        EXPECT(isfinite(norm(deform(&cube, drawn_out(-0.006 * step)))));
    EXPECT(norm(history_of(&cube).inverse) < 15);
    release(&cube);
}

static void test_carried_state_gives_the_same_stress(void **state)
{
    (void)state;
    sample old = sample_of(STEEL, "neohookean", false), new = sample_of(STEEL, "neohookean", false);
    deform(&old, drawn_out(0.1));
    for (size_t t = 0; t < 5; t++) {
        fem_plastic plastic;
        EXPECT(sim_plasticity_get(old.flex, t, &plastic));
        sim_plasticity_put(new.flex, t, &plastic);
    }
    EXPECT(norm(fem_mat_add_scaled(deform(&new, drawn_out(0.099)), -1,
                                   deform(&old, drawn_out(0.099)))) == 0);
    release(&old);
    release(&new);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_paths_match_the_reference),
        cmocka_unit_test(test_one_step_is_as_good_as_a_thousand),
        cmocka_unit_test(test_nothing_is_kept_below_yield_or_from_rotation),
        cmocka_unit_test(test_linear_elasticity_flows_additively),
        cmocka_unit_test(test_creep_relaxes_at_its_rate),
        cmocka_unit_test(test_damping_does_not_put_the_flow_ahead),
        cmocka_unit_test(test_crushing_leaves_a_sound_state),
        cmocka_unit_test(test_carried_state_gives_the_same_stress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
