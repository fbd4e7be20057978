/* The force kernel, the coarse space and free rotation, on seeded random input. */
#include "common/block.h"
#include "common/recording.h"
#include "common/testing.h"
#include "world_fixture.h"

#include "base/rotation.h"
#include "model/free_rotation.h"
#include "solve/two_level.h"

static const fem_material RUBBER = {.young = 1e6, .poisson = 0.35, .density = 1000};

typedef struct {
    fem_pool pool;
    test_models models;
    sim_world *world;
    const fem_mesh *mesh;
    sim_flex *flex;
} fixture;

/* A block large enough for two patches. Its nodes from `first_jittered` on are moved, so that their
 * tets make no cubes and straddle the coarse cells. */
static void build(fixture *fix, const char *model, size_t first_jittered, fem_random *random)
{
    fem_mesh mesh = test_block_mesh(11, 5, 5, 0.1, &fix->pool);
    mesh.cell_size = 0;
    for (size_t n = first_jittered; n < mesh.node_count; n++)
        mesh.nodes[n] = fem_add(mesh.nodes[n], test_random_vector(random, 0.015));
    fem_body body = test_solid_body("block", &mesh);
    test_set_material(&body, model, RUBBER);
    fem_coarse_grid_put(&body, &mesh);
    sim_piece *piece = test_lone_piece(&fix->world, &fix->models, body);
    fix->mesh = &piece->body->topology.mesh;
    fix->flex = piece->flex;
}

static void release(fixture *fix)
{
    sim_world_destroy(fix->world);
    test_models_free(&fix->models);
    fem_pool_free(&fix->pool);
}

/* In plain double precision: St Venant-Kirchhoff, or linear elasticity. */
static double elastic_energy(const fixture *fix, const fem_vec3 *u, bool linear)
{
    const sim_flex_model *model = fix->flex->model;
    double energy = 0;
    for (size_t t = 0; t < model->tet_count; t++) {
        fem_vec3 gradients[4];
        double volume =
            fem_tet_gradients(gradients, fix->mesh->nodes, fix->mesh->tets[model->elements[t]]);
        fem_mat3 h = {0};
        for (int i = 0; i < 4; i++)
            h = fem_mat_add_scaled(h, 1, fem_mat_outer(u[model->corners[t][i]], gradients[i]));
        fem_mat3 twice = fem_mat_add_scaled(fem_mat_add_scaled(h, 1, fem_mat_transpose(h)), !linear,
                                            fem_mat_mul(fem_mat_transpose(h), h));
        energy += volume * (fem_material_mu(&RUBBER) * fem_mat_dot(twice, twice) / 4 +
                            fem_material_lambda(&RUBBER) * pow(fem_mat_trace(twice), 2) / 8);
    }
    return energy;
}

static void forces_are_the_gradient_of_the_energy(void **state)
{
    (void)state;
    fem_random random = {3};
    fixture fix = {0};
    build(&fix, "stvk", 250, &random);
    EXPECT(fix.flex->model->cube_batch_count > 10);
    sim_flex *flex = fix.flex;
    fem_vec3 *u = FEM_TAKE(&fix.pool, fem_vec3, flex->model->node_count);
    for (size_t n = 0; n < flex->model->node_count; n++) {
        flex->state.z[n] = fem_float4_from(test_random_vector(&random, 0.002));
        u[n] = fem_from_float4(flex->state.z[n]);
    }
    sim_patch_function *kernels[] = {sim_patch_evaluate_portable, FEM_DISPATCH(sim_patch_evaluate)};
    for (size_t trial = 0; trial < 40; trial++) {
        for (size_t p = 0; p < flex->model->patch_count; p++)
            kernels[trial % 2](flex, p, flex->state.z);
        size_t node = (size_t)fem_random_between(&random, 0, (double)flex->model->node_count);
        size_t axis = trial % 3;
        double gradient = 0, step = 1e-6, middle = u[node].at[axis];
        for (size_t slot = 0; slot < flex->model->slot_count; slot++)
            if (flex->model->slot_nodes[slot] == node)
                gradient += flex->work.slot_gradients[slot][axis];
        u[node].at[axis] = middle + step;
        double ahead = elastic_energy(&fix, u, false);
        u[node].at[axis] = middle - step;
        EXPECT_NEAR(gradient, (ahead - elastic_energy(&fix, u, false)) / (2 * step), 1e-3);
        u[node].at[axis] = middle;
    }
    release(&fix);
}

/* x . A x, for a matrix of 3 x 3 blocks. */
static double quadratic_form(const fem_cholesky *matrix, const fem_vec3 *x)
{
    double sum = 0;
    for (size_t rank = 0; rank < matrix->node_count; rank++)
        for (size_t b = matrix->starts[rank]; b < matrix->starts[rank + 1]; b++)
            sum +=
                (matrix->rows[b] == rank ? 1 : 2) *
                fem_dot(x[matrix->order[rank]], fem_mat_apply(((const fem_mat3 *)matrix->blocks)[b],
                                                              x[matrix->order[matrix->rows[b]]]));
    return sum;
}

static void the_coarse_matrix_holds_the_energy_of_coarse_motion(void **state)
{
    (void)state;
    fem_random random = {4};
    fixture fix = {0};
    build(&fix, "linear", 0, &random);
    const sim_coarse_space *coarse = &fix.flex->model->coarse;
    fem_vec3 *corners = FEM_TAKE(&fix.pool, fem_vec3, coarse->size + 1),
             *u = FEM_TAKE(&fix.pool, fem_vec3, fix.flex->model->node_count);
    for (size_t a = 0; a < coarse->size; a++)
        corners[a] = test_random_vector(&random, 1);
    for (size_t n = 0; n < fix.flex->model->node_count; n++) {
        double weights[8];
        sim_coarse_weights(weights, coarse->across[n]);
        for (int c = 0; c < 8; c++)
            u[n] = fem_add_scaled(u[n], weights[c],
                                  corners[coarse->clusters[coarse->node_clusters[n]].corners[c]]);
    }
    double work = quadratic_form(&coarse->matrix, corners);
    EXPECT_NEAR(work / 2, elastic_energy(&fix, u, true), 1e-9 * work);
    release(&fix);
}

static void the_coarse_matrix_of_a_turned_body_is_that_at_rest_turned(void **state)
{
    (void)state;
    fem_random random = {5};
    fixture fix = {0};
    build(&fix, "neohookean", 0, &random);
    sim_flex *flex = fix.flex;
    const sim_coarse_space *coarse = &flex->model->coarse;
    fem_mat3 turn = fem_rotation_from_vector(test_random_vector(&random, 1));
    for (size_t n = 0; n < flex->model->node_count; n++)
        flex->state.z[n] =
            fem_float4_from(fem_mat_apply(turn, fem_from_float4(flex->model->rest[n]))) -
            flex->model->rest[n];
    sim_two_level *levels = flex->work.preconditioner->data;
    levels->matrix = fem_cholesky_new_matrix(&coarse->matrix, &fix.pool);
    FEM_DISPATCH(sim_two_level_rotations)(flex);
    FEM_DISPATCH(sim_two_level_rotate_stiffness)(flex);
    fem_vec3 *x = FEM_TAKE(&fix.pool, fem_vec3, coarse->size),
             *turned = FEM_TAKE(&fix.pool, fem_vec3, coarse->size);
    for (size_t a = 0; a < coarse->size; a++)
        turned[a] = fem_mat_apply(turn, x[a] = test_random_vector(&random, 1));
    double work = quadratic_form(&coarse->matrix, x);
    EXPECT_NEAR(quadratic_form(&levels->matrix, turned), work, 1e-4 * work);
    release(&fix);
}

static fem_mat3 inverse_moment(double x, double y, double z)
{
    return fem_mat_rows(fem_vec(1 / x, 0, 0), fem_vec(0, 1 / y, 0), fem_vec(0, 0, 1 / z));
}

/* Its axis goes round the angular momentum L at the rate |L| / (the other moment). */
static void a_symmetric_top_precesses_at_the_known_rate(void **state)
{
    (void)state;
    fem_vec3 momentum = fem_vec(3, 0, 8), axis = fem_vec(0, 0, 1);
    fem_mat3 rotation = fem_mat_identity();
    for (int step = 0; step < 120; step++)
        rotation = sim_free_rotation(rotation, momentum, inverse_moment(2, 2, 1), 1.0 / 60);
    EXPECT_NEAR_VEC(fem_mat_apply(rotation, axis),
                    fem_mat_apply(fem_rotation_from_vector(fem_scale(momentum, 2.0 / 2)), axis),
                    2e-3);
}

static void a_spin_about_the_middle_axis_flips_and_keeps_its_energy(void **state)
{
    (void)state;
    fem_vec3 momentum = fem_vec(0.01, 40, 0.01);
    fem_mat3 rotation = fem_mat_identity(), inverse = inverse_moment(1, 2, 2.8);
    double energy = fem_dot(momentum, fem_mat_apply(inverse, momentum)), lowest = 1;
    for (int step = 0; step < 600; step++) {
        rotation = sim_free_rotation(rotation, momentum, inverse, 1.0 / 60);
        fem_vec3 local = fem_mat_apply_transposed(rotation, momentum);
        EXPECT_NEAR(fem_dot(local, fem_mat_apply(inverse, local)), energy, 1e-6 * energy);
        lowest = fem_min(lowest, rotation.row[1].y);
    }
    EXPECT(lowest < -0.99);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forces_are_the_gradient_of_the_energy),
        cmocka_unit_test(the_coarse_matrix_holds_the_energy_of_coarse_motion),
        cmocka_unit_test(the_coarse_matrix_of_a_turned_body_is_that_at_rest_turned),
        cmocka_unit_test(a_symmetric_top_precesses_at_the_known_rate),
        cmocka_unit_test(a_spin_about_the_middle_axis_flips_and_keeps_its_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
