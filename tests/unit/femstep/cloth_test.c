/* The force kernels of a shell of springs, against its energy in plain double precision. */
#include "common/sheet.h"
#include "common/testing.h"
#include "world_fixture.h"

#include "base/rotation.h"
#include "elements/flex.h"
#include "mechanics/spring_network.h"
#include "solve/preconditioner.h"

#include <string.h>

typedef struct {
    fem_pool pool;
    test_models models;
    sim_world *world;
    sim_flex *flex;
    fem_spring_network network;
    fem_vec3 *moves;
} fixture;

/* A flat grid at one side and crumpled at the other, with a triangle for every fifth quad. */
static fem_mesh mixed_mesh(bool walled, fem_random *random, fem_pool *pool)
{
    fem_mesh mesh = test_sheet_mesh(8, 0.02, pool);
    mesh.inner = walled ? FEM_TAKE(pool, fem_vec3, mesh.node_count) : NULL;
    for (size_t n = 0; n < mesh.node_count; n++) {
        if (mesh.nodes[n].x > 0.55)
            mesh.nodes[n] = fem_add(mesh.nodes[n], test_random_vector(random, 0.025));
        mesh.thickness[n] *= 1 + mesh.nodes[n].z;
        if (walled)
            mesh.inner[n] = fem_sub(mesh.nodes[n], fem_vec(0, mesh.thickness[n], 0));
    }
    uint32_t(*faces)[4] = fem_pool_alloc(pool, 2 * mesh.face_count, sizeof *faces);
    memcpy(faces, mesh.faces, mesh.face_count * sizeof *faces);
    for (size_t f = 0, quads = mesh.face_count; f < quads; f += 5) {
        memcpy(faces[mesh.face_count++],
               (uint32_t[]){faces[f][0], faces[f][2], faces[f][3], FEM_NONE}, sizeof *faces);
        faces[f][3] = FEM_NONE;
    }
    mesh.faces = faces;
    return mesh;
}

static void build(fixture *fix, fem_materials materials, fem_random *random)
{
    fem_mesh mesh = mixed_mesh(materials.layers == 2, random, &fix->pool);
    materials.model = "springs";
    materials.count = 1;
    materials.table = &(fem_material){.young = 1e4, .poisson = 0.3, .density = 100};
    fem_body body = test_shell_body(&mesh);
    fem_body_put(&body, &fem_materials_chunk, &materials);
    sim_piece *piece = test_lone_piece(&fix->world, &fix->models, body);
    fix->flex = piece->flex;
    fix->network = fem_spring_network_new(
        &(fem_spring_source){&mesh, &materials, NULL, mesh.face_count, NULL, mesh.node_count});
    fix->moves = FEM_TAKE(&fix->pool, fem_vec3, fix->network.node_count);
}

static void release(fixture *fix)
{
    fem_spring_network_free(&fix->network);
    sim_world_destroy(fix->world);
    test_models_free(&fix->models);
    fem_pool_free(&fix->pool);
}

static double energy(const fixture *fix)
{
    double energies[128] = {0}, sum = 0;
    fem_spring_network_energies(energies, &fix->network, fix->moves);
    for (size_t f = 0; f < FEM_COUNT(energies); f++)
        sum += energies[f];
    return sum;
}

static const fem_materials MATERIALS[] = {
    {.layers = 1}, {.layers = 2}, {.shear = 0.1, .bending = 0.01, .stretch_limit = 0.15}};

static void forces_are_the_gradient_of_the_energy(void **state)
{
    (void)state;
    for (size_t m = 0; m < FEM_COUNT(MATERIALS); m++) {
        fem_random random = {6};
        fixture fix = {0};
        build(&fix, MATERIALS[m], &random);
        const sim_flex_model *model = fix.flex->model;
        for (size_t n = 0; n < fix.network.node_count; n++) {
            fix.flex->state.z[n] = fem_float4_from(test_random_vector(&random, 0.015));
            fix.moves[n] = fem_from_float4(fix.flex->state.z[n]);
        }
        for (size_t p = 0; p < model->patch_count; p++)
            sim_flex_evaluate(fix.flex, p, fix.flex->state.z);
        for (size_t node = 0; node < fix.network.node_count; node++) {
            double *moved = &fix.moves[node].at[node % 3], middle = *moved, gradient = 0;
            for (size_t slot = 0; slot < model->slot_count; slot++)
                if (model->slot_nodes[slot] == node)
                    gradient += fix.flex->work.slot_gradients[slot][node % 3];
            *moved = middle + 1e-7;
            double ahead = energy(&fix);
            *moved = middle - 1e-7;
            EXPECT_NEAR(gradient, (ahead - energy(&fix)) / 2e-7, 1e-4 * (1 + fabs(gradient)));
            *moved = middle;
        }
        release(&fix);
    }
}

static void turning_it_stores_no_energy(void **state)
{
    (void)state;
    for (size_t m = 0; m < FEM_COUNT(MATERIALS); m++) {
        fem_random random = {7};
        fixture fix = {0};
        build(&fix, MATERIALS[m], &random);
        fem_mat3 turn = fem_rotation_from_vector(test_random_vector(&random, 2));
        for (size_t n = 0; n < fix.network.node_count; n++)
            fix.moves[n] = fem_sub(fem_mat_apply(turn, fix.network.rest[n]), fix.network.rest[n]);
        EXPECT_NEAR(energy(&fix), 0, 1e-12);
        release(&fix);
    }
}

static void a_trial_that_has_blown_up_leaves_nothing_in_a_preconditioner(void **state)
{
    (void)state;
    sim_preconditioner (*const kinds[])(sim_flex *) = {sim_cloth_two_level_new,
                                                       sim_cloth_cholesky_new};
    for (size_t k = 0; k < FEM_COUNT(kinds); k++) {
        fem_random random = {7};
        fixture fix = {0};
        build(&fix, MATERIALS[0], &random);
        sim_flex_work *work = &fix.flex->work;
        {
            FEM_ENTER(&fix.world->arena);
            *work->preconditioner = kinds[k](fix.flex);
        }
        const float gradients[] = {1, NAN, 1};
        float found[FEM_COUNT(gradients)];
        for (size_t trial = 0; trial < FEM_COUNT(gradients); trial++) {
            work->preconditioner->update(fix.flex, 1e4, &(sim_hessian_blocks){0}, NULL);
            work->gradient[0] = (fem_float4){gradients[trial]};
            work->preconditioner->solve(fix.flex, NULL);
            found[trial] = work->scaled[0][0];
        }
        assert_true(found[0] > 0 && found[2] == found[0]);
        release(&fix);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forces_are_the_gradient_of_the_energy),
        cmocka_unit_test(turning_it_stores_no_energy),
        cmocka_unit_test(a_trial_that_has_blown_up_leaves_nothing_in_a_preconditioner)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
