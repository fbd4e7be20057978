/* The local solver's colours and updates, against a plain energy in double precision. */
#include "common/block.h"
#include "common/recording.h"
#include "common/testing.h"
#include "world_fixture.h"

#include "base/rotation.h"
#include "model/nodal.h"
#include "solve/study/local.h"
#include "solve/study/newton.h"

static const fem_material RUBBER = {.young = 1e6, .poisson = 0.35, .density = 1000};
static const double CELL = 0.1, INERTIA = 3600;

typedef struct {
    fem_pool pool;
    test_models models;
    sim_world *world;
    const fem_mesh *mesh;
    sim_piece *piece;
} fixture;

/* An uneven block, with each node displaced by up to `disorder` cells. */
static void build(fixture *fix, double disorder, fem_random *random)
{
    fem_mesh mesh = test_block_mesh(8, 4, 3, CELL, &fix->pool);
    mesh.cell_size = 0;
    for (size_t n = 0; n < mesh.node_count; n++)
        mesh.nodes[n] = fem_add(mesh.nodes[n], test_random_vector(random, 0.15 * CELL));
    fem_body body = test_solid_body("block", &mesh);
    test_set_material(&body, "stvk", RUBBER);
    fem_coarse_grid_put(&body, &mesh);
    fem_colouring_put(&body, &mesh);
    sim_piece *piece = test_lone_piece(&fix->world, &fix->models, body);
    fix->mesh = &piece->body->topology.mesh;
    fix->piece = piece;
    sim_flex *flex = fix->piece->flex;
    flex->work.inertia = INERTIA;
    for (size_t n = 0; n < flex->model->node_count; n++)
        flex->state.z[n] = fem_float4_from(test_random_vector(random, disorder * CELL));
}

static void release(fixture *fix)
{
    sim_world_destroy(fix->world);
    test_models_free(&fix->models);
    fem_pool_free(&fix->pool);
}

/* Modified St Venant-Kirchhoff, from the principal stretches. */
static double energy_density(fem_mat3 f)
{
    fem_mat3 axes;
    fem_vec3 squares = fem_mat_eigen(fem_mat_mul(fem_mat_transpose(f), f), &axes);
    double mu = fem_material_mu(&RUBBER), lambda = fem_material_lambda(&RUBBER), sum = 0, trace = 0;
    bool inverted = fem_dot(f.row[0], fem_cross(f.row[1], f.row[2])) < 0;
    for (int i = 0; i < 3; i++) {
        double green = (squares.at[i] - 1) / 2;
        double stretch = sqrt(fabs(squares.at[i])) * (i == 2 && inverted ? -1 : 1);
        trace += green;
        sum += mu * green * green + (2 * mu + lambda) * pow(fem_max(0.6 - stretch, 0), 3) / 3;
    }
    return sum + lambda * trace * trace / 2;
}

/* Of a backward Euler step from rest. */
static double energy_change(const fixture *fix, const fem_float4 *from, const fem_float4 *to)
{
    const sim_flex *flex = fix->piece->flex;
    double change = 0;
    for (size_t t = 0; t < flex->model->tet_count; t++) {
        const uint32_t *nodes = flex->model->corners[t];
        uint32_t corners[4];
        bool moved = false;
        for (int c = 0; c < 4; c++) {
            corners[c] = flex->model->nodes[nodes[c]];
            moved |=
                fem_distance(fem_from_float4(from[nodes[c]]), fem_from_float4(to[nodes[c]])) > 0;
        }
        for (int after = 0; after < 2 && moved; after++) {
            fem_vec3 gradients[4];
            double volume = fabs(fem_tet_gradients(gradients, fix->mesh->nodes, corners));
            fem_mat3 f = fem_mat_identity();
            for (int c = 0; c < 4; c++) {
                fem_vec3 u = fem_from_float4((after ? to : from)[nodes[c]]);
                f = fem_mat_add_scaled(f, 1, fem_mat_outer(u, gradients[c]));
            }
            change += (after ? volume : -volume) * energy_density(f);
        }
    }
    for (size_t n = 0; n < flex->model->node_count; n++) {
        fem_vec3 a = fem_from_float4(from[n]), b = fem_from_float4(to[n]);
        change += INERTIA * flex->model->masses[n] * (fem_dot(b, b) - fem_dot(a, a)) / 2;
    }
    return change;
}

static void find_gradient(sim_flex *flex, fem_float4 *gradient)
{
    sim_nodal_evaluate(flex, flex->state.z, NULL, &(sim_stats){0});
    sim_nodal_gather(flex, gradient);
    for (size_t n = 0; n < flex->model->node_count; n++)
        gradient[n] += (float)INERTIA * flex->model->masses[n] * flex->state.z[n];
}

/* Each tet's update is judged alone, from the state before its colour. */
static void check_colour(const fixture *fix, sim_local *local, size_t colour,
                         sim_update_function *update)
{
    size_t count = fix->piece->flex->model->node_count;
    fem_pool pool = {0};
    fem_float4 *before = FEM_TAKE(&pool, fem_float4, count),
               *alone = FEM_TAKE(&pool, fem_float4, count);
    memcpy(before, local->z, count * sizeof *before);
    double sum = 0;
    for (size_t b = local->plan->colour_starts[colour]; b < local->plan->colour_starts[colour + 1];
         b++) {
        const sim_update_batch *batch = &local->plan->batches[b];
        update(local, batch);
        for (size_t lane = 0; lane < batch->count; lane++) {
            memcpy(alone, before, count * sizeof *alone);
            for (int c = 0; c < 4; c++)
                alone[batch->nodes[c][lane]] = local->z[batch->nodes[c][lane]];
            double change = energy_change(fix, before, alone);
            FAIL_UNLESS(change < 0, "an update in colour %zu added %g J", colour, change);
            sum += change;
        }
    }
    EXPECT_NEAR(energy_change(fix, before, local->z), sum, 1e-9 * fabs(sum));
    fem_pool_free(&pool);
}

static void every_update_lowers_the_energy_and_those_of_a_colour_add_up(void **state)
{
    (void)state;
    fem_random random = {5};
    const double disorders[] = {0.02, 0.3, 3};
    sim_update_function *kernels[] = {sim_local_update_portable, FEM_DISPATCH(sim_local_update)};
    for (size_t trial = 0; trial < 2 * FEM_COUNT(disorders); trial++) {
        fixture fix = {0};
        build(&fix, disorders[trial / 2], &random);
        sim_flex *flex = fix.piece->flex;
        sim_island_solver solver = {.stats = &fix.world->stats};
        sim_solver_body solver_body = {.piece = fix.piece, .flex = fix.piece->flex};
        fem_context outer = fem_context_enter(&fix.world->arena); /* the flex keeps the plan */
        fem_pool pool = {0};
        sim_local *local = sim_local_start(&solver, &solver_body, &pool);
        for (int sweep = 0; sweep < 4; sweep++) {
            find_gradient(flex, flex->work.gradient);
            sim_local_prepare(local);
            for (size_t g = 0; g < local->plan->colour_count; g++)
                check_colour(&fix, local, g, kernels[trial % 2]);
            memcpy(flex->state.z, local->z, flex->model->node_count * sizeof *flex->state.z);
        }
        fem_pool_free(&pool);
        fem_context_set(&outer);
        release(&fix);
    }
}

static void check_colouring(const fem_colouring *colouring, const fem_mesh *mesh,
                            size_t colour_count)
{
    bool *held = FEM_NEW(bool, mesh->node_count);
    for (size_t g = 0; g < colour_count; g++) {
        size_t *owners = FEM_NEW(size_t, mesh->node_count);
        for (size_t i = 0; i < 4 * mesh->tet_count; i++) {
            uint32_t node = mesh->tets[i / 4][i % 4];
            if (colouring->colours[i / 4] != g)
                continue;
            EXPECT(owners[node] == 0);
            owners[node] = i / 4 + 1;
            held[node] = true;
        }
        for (size_t i = 0; i < 16 * mesh->tet_count; i++) {
            size_t a = owners[mesh->tets[i / 16][i % 4]], b = owners[mesh->tets[i / 16][i / 4 % 4]];
            EXPECT(a == 0 || b == 0 || a == b);
        }
        free(owners);
    }
    for (size_t n = 0; n < mesh->node_count; n++)
        EXPECT(held[n]);
    free(held);
}

static void colours_hold_every_node_and_keep_apart_whatever_is_proposed(void **state)
{
    (void)state;
    fem_random random = {9};
    fixture fix = {0};
    build(&fix, 0, &random);
    const fem_colouring *stored = &fix.piece->body->model->colouring;
    size_t count = stored->tet_count;
    fem_colouring colouring = {count, fem_copy(stored->colours, count, sizeof *stored->colours)};
    for (int trial = 0; trial < 8; trial++) {
        size_t colours = fem_colouring_complete(&colouring, (const uint32_t *)fix.mesh->tets,
                                                fix.mesh->node_count);
        check_colouring(&colouring, fix.mesh, colours);
        EXPECT(trial > 0 ||
               memcmp(colouring.colours, stored->colours, count * sizeof(uint32_t)) == 0);
        for (size_t t = 0; t < count; t++) {
            double draw = fem_random_between(&random, 0, 40);
            colouring.colours[t] = draw < trial ? (uint32_t)draw : FEM_NONE;
        }
    }
    free(colouring.colours);
    release(&fix);
}

/* Solving for the change of the gradient along a short move must give that move back. */
static void newtons_hessian_is_the_derivative_of_the_forces(void **state)
{
    (void)state;
    fem_random random = {11};
    fixture fix = {0};
    build(&fix, 0.03, &random);
    sim_flex *flex = fix.piece->flex;
    size_t count = flex->model->node_count;
    fem_vec3 *moves = FEM_TAKE(&fix.pool, fem_vec3, count);
    for (size_t n = 0; n < count; n++)
        moves[n] = fem_from_float4(flex->model->rest[n]);
    fem_groups graph = fem_graph_of_groups((const uint32_t *)flex->model->corners, 4,
                                           flex->model->tet_count, count);
    fem_cholesky matrix;
    fem_cholesky_analyse(&matrix, &graph, moves, count, 3, &fix.pool);
    matrix = fem_cholesky_new(&matrix, &fix.pool);
    fem_groups_free(&graph);
    FEM_DISPATCH(sim_hessian_add)(&matrix, sim_tets_list(fix.piece, &fix.pool), flex, 0);
    for (size_t n = 0; n < count; n++) {
        double m = INERTIA * flex->model->masses[n];
        fem_cholesky_add(&matrix, n, n, (double[]){m, 0, 0, 0, m, 0, 0, 0, m}, 3, 0, 3);
        moves[n] = test_random_vector(&random, 1e-3 * CELL);
    }
    FEM_DISPATCH(fem_cholesky_factor)(&matrix, NULL);

    float *vector = FEM_TAKE(&fix.pool, float, 3 * count);
    for (int side = 0; side < 2; side++) {
        for (size_t n = 0; n < count; n++)
            flex->state.z[n] += fem_float4_from(fem_scale(moves[n], side ? -1 : 0.5));
        find_gradient(flex, flex->work.gradient);
        for (size_t i = 0; i < 3 * count; i++)
            vector[i] += (side ? -1.0F : 1.0F) * flex->work.gradient[i / 3][i % 3];
    }
    FEM_DISPATCH(fem_cholesky_solve)(&matrix, vector, NULL);
    for (size_t i = 0; i < 3 * count; i++)
        EXPECT_NEAR(vector[i], moves[i / 3].at[i % 3], 5e-7 * CELL);
    release(&fix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_update_lowers_the_energy_and_those_of_a_colour_add_up),
        cmocka_unit_test(colours_hold_every_node_and_keep_apart_whatever_is_proposed),
        cmocka_unit_test(newtons_hessian_is_the_derivative_of_the_forces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
