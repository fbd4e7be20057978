#include "base/random.h"
#include "base/rotation.h"
#include "common/block.h"
#include "common/testing.h"
#include "frequency.h"
#include "mechanics/assembly.h"

static fem_material rubber = {.young = 5e6, .poisson = 0.3, .density = 1000};
static const fem_materials MATERIALS = {.count = 1, .table = &rubber};

/* K u for the displacement u = gradient X + (1, 2, 3). */
static fem_vec3 *forces_of(const fem_stiffness *k, const fem_mesh *mesh, fem_mat3 gradient,
                           fem_pool *pool)
{
    fem_vec3 *forces = FEM_TAKE(pool, fem_vec3, mesh->node_count);
    for (size_t n = 0; n < mesh->node_count; n++)
        for (uint32_t b = k->row_starts[n]; b < k->row_starts[n + 1]; b++) {
            uint32_t other = k->columns[b];
            fem_vec3 own = fem_add(fem_mat_apply(gradient, mesh->nodes[n]), fem_vec(1, 2, 3));
            fem_vec3 far = fem_add(fem_mat_apply(gradient, mesh->nodes[other]), fem_vec(1, 2, 3));
            forces[n] = fem_add(forces[n], fem_mat_apply(k->blocks[b], far));
            if (other != n)
                forces[other] = fem_add(forces[other], fem_mat_apply_transposed(k->blocks[b], own));
        }
    return forces;
}

/* The unit cube, with its one inner node off centre. */
static fem_mesh crooked_cube(fem_pool *pool)
{
    fem_mesh mesh = test_block_mesh(2, 2, 2, 0.5, pool);
    mesh.nodes[13] = fem_vec(0.41, 0.57, 0.46);
    return mesh;
}

static void test_rigid_motion_meets_no_force(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_mesh mesh = crooked_cube(&pool);
    fem_stiffness k = fem_assemble(&MATERIALS, &mesh, &pool);
    fem_vec3 *forces = forces_of(&k, &mesh, fem_mat_skew(fem_vec(0.3, -1, 2)), &pool);
    for (size_t n = 0; n < mesh.node_count; n++)
        EXPECT_NEAR(fem_length(forces[n]), 0, 1e-13 * rubber.young);
    fem_pool_free(&pool);
}

/* The patch test: the inner node is in balance, and each face carries Hooke's stress. */
static void test_a_uniform_strain_gives_the_stress_of_hookes_law(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_random random = {1};
    fem_mesh mesh = crooked_cube(&pool);
    mesh.fill = FEM_TAKE(&pool, float, mesh.tet_count);
    for (size_t t = 0; t < mesh.tet_count; t++)
        mesh.fill[t] = 0.25F;
    fem_mat3 h;
    for (int e = 0; e < 9; e++)
        h.row[e / 3].at[e % 3] = fem_random_between(&random, -1, 1);
    double mu = 5e6 / 2.6, lambda = 5e6 * 0.3 / (1.3 * 0.4), mass = 0;
    fem_mat3 stress = fem_mat_add_scaled(fem_mat_diagonal(lambda * fem_mat_trace(h)), mu,
                                         fem_mat_add_scaled(h, 1, fem_mat_transpose(h)));
    fem_stiffness k = fem_assemble(&MATERIALS, &mesh, &pool);
    fem_vec3 *forces = forces_of(&k, &mesh, h, &pool);
    EXPECT_NEAR(fem_length(forces[13]), 0, 1e-6);
    for (int axis = 0; axis < 3; axis++) {
        fem_vec3 carried = {0};
        for (size_t n = 0; n < mesh.node_count; n++)
            if (mesh.nodes[n].at[axis] == 1)
                carried = fem_add(carried, forces[n]);
        EXPECT_NEAR_VEC(carried, fem_scale(stress.row[axis], 0.25), 1e-6);
    }
    for (size_t n = 0; n < mesh.node_count; n++)
        mass += k.masses[n];
    EXPECT_NEAR(mass, 250, 1e-10);
    fem_pool_free(&pool);
}

/* The matrix min(i, j), counting from 1, has the eigenvalues 1 / (4 sin^2((2 k - 1) pi / (4 n +
 * 2))). */
static void test_eigenvalues_match_a_closed_form(void **state)
{
    (void)state;
    enum { SIZE = 12 };
    for (size_t rank = 0; rank < SIZE; rank++) {
        double matrix[SIZE * SIZE];
        for (int e = 0; e < SIZE * SIZE; e++)
            matrix[e] = FEM_MIN(e / SIZE, e % SIZE) + 1;
        double sine = sin((double)(2 * (SIZE - rank) - 1) * FEM_PI / (4 * SIZE + 2));
        EXPECT_NEAR(eigenvalue(matrix, SIZE, rank) * 4 * sine * sine, 1, 1e-11);
    }
}

static double frequency_of(const fem_mesh *mesh)
{
    fem_pool pool = {0};
    fem_stiffness k = fem_assemble(&MATERIALS, mesh, &pool);
    double frequency = solid_frequency(&k, mesh);
    fem_pool_free(&pool);
    return frequency;
}

/* From the whole of M^-1/2 K M^-1/2. */
static double exact_frequency_of(const fem_mesh *mesh, fem_pool *pool)
{
    fem_stiffness k = fem_assemble(&MATERIALS, mesh, pool);
    size_t size = 3 * mesh->node_count;
    double *matrix = FEM_TAKE(pool, double, size *size);
    for (size_t n = 0; n < mesh->node_count; n++)
        for (uint32_t b = k.row_starts[n]; b < k.row_starts[n + 1]; b++)
            for (size_t e = 0; e < 9; e++) {
                size_t i = 3 * n + e / 3, j = 3 * (size_t)k.columns[b] + e % 3;
                matrix[i * size + j] = matrix[j * size + i] =
                    k.blocks[b].row[e / 3].at[e % 3] / sqrt(k.masses[n] * k.masses[k.columns[b]]);
            }
    return sqrt(eigenvalue(matrix, size, 6));
}

/* Euler-Bernoulli: w = 22.373 sqrt(E I / (rho A L^4)), with I / A = side^2 / 12. Four cells across
 * make the tets some 7% too stiff. */
static void test_a_free_beam_rings_as_in_theory(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_mesh mesh = test_block_mesh(80, 4, 4, 0.0125, &pool);
    double theory = 22.373 * sqrt(5e6 / 1000 / 12) * 0.05;
    EXPECT_NEAR(frequency_of(&mesh) / theory, 1.04, 0.04);
    fem_pool_free(&pool);
}

static void test_the_estimate_is_a_close_upper_bound(void **state)
{
    (void)state;
    const uint32_t shapes[][3] = {{1, 1, 1}, {3, 3, 3}, {20, 1, 1}, {5, 5, 1}, {8, 2, 2}};
    for (size_t i = 0; i < FEM_COUNT(shapes); i++) {
        fem_pool pool = {0};
        fem_mesh mesh = test_block_mesh(shapes[i][0], shapes[i][1], shapes[i][2], 0.1, &pool);
        EXPECT_NEAR(frequency_of(&mesh) / exact_frequency_of(&mesh, &pool), 1.05, 0.05 + 1e-9);
        fem_pool_free(&pool);
    }
}

static void test_place_and_bystanders_leave_the_estimate_alone(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_mesh mesh = test_block_mesh(12, 1, 2, 0.1, &pool);
    double alone = frequency_of(&mesh);
    fem_mat3 rotation = fem_rotation_from_vector(fem_vec(0.4, 1, -0.7));
    for (size_t n = 0; n < mesh.node_count; n++)
        mesh.nodes[n] = fem_add(fem_mat_apply(rotation, mesh.nodes[n]), fem_vec(5000, 0, -3000));
    EXPECT_NEAR(frequency_of(&mesh) / alone, 1, 1e-6);

    /* Without its third slice the bar is two pieces, of which the longer is a bar of 10. */
    fem_mesh longer = test_block_mesh(10, 1, 1, 0.1, &pool),
             parted = test_block_mesh(13, 1, 1, 0.1, &pool);
    memmove(parted.tets + 10, parted.tets + 15, 50 * sizeof *parted.tets);
    parted.tet_count -= 5;
    EXPECT_NEAR(frequency_of(&parted) / frequency_of(&longer), 1, 1e-6);
    fem_pool_free(&pool);
}

/* Returns the bytes of the chunk for each block. */
static double expect_stored_closely(const fem_mesh *mesh, fem_material material)
{
    fem_error err;
    fem_pool pool = {0};
    fem_materials materials = {.count = 1, .table = &material};
    fem_stiffness k = fem_assemble(&materials, mesh, &pool), read;
    fem_body body = test_solid_body("block", mesh);
    EXPECT(fem_stiffness_put(&body, &k));
    EXPECT_OK(fem_stiffness_get(&body, &read, &pool, &err));
    EXPECT(read.block_count == k.block_count);
    assert_memory_equal(read.masses, k.masses, k.node_count * sizeof *k.masses);
    assert_memory_equal(read.row_starts, k.row_starts, k.start_count * sizeof *k.row_starts);
    assert_memory_equal(read.columns, k.columns, k.block_count * sizeof *k.columns);
    for (size_t n = 0; n < k.node_count; n++)
        for (size_t i = 9 * (size_t)k.row_starts[n]; i < 9 * (size_t)k.row_starts[n + 1]; i++)
            EXPECT_NEAR(read.blocks[i / 9].row[i / 3 % 3].at[i % 3],
                        k.blocks[i / 9].row[i / 3 % 3].at[i % 3],
                        2e-12 * k.blocks[k.row_starts[n]].row[0].x);
    double size = (double)fem_body_part(&body, &fem_stiffness_chunk)->size;
    k.blocks[k.block_count / 2].row[1].y = INFINITY;
    EXPECT(!fem_stiffness_put(&body, &k));
    fem_body_free(&body);
    fem_pool_free(&pool);
    return size / (double)k.block_count;
}

static void test_the_stored_matrix_is_small_and_has_twelve_digits(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_random random = {2};
    fem_mesh mesh = test_block_mesh(12, 12, 12, 0.013, &pool);
    EXPECT(expect_stored_closely(&mesh, rubber) < 6);
    for (size_t i = 0; i < 3 * mesh.node_count; i++)
        mesh.nodes[i / 3].at[i % 3] += fem_random_between(&random, -0.002, 0.002);
    EXPECT(expect_stored_closely(&mesh, rubber) < 50);
    expect_stored_closely(&mesh, (fem_material){.young = 1e-300, .density = 1});
    expect_stored_closely(&mesh, (fem_material){.young = 1e300, .density = 1});
    fem_pool_free(&pool);
}

static void test_damaged_rows_are_refused_or_sound(void **state)
{
    (void)state;
    fem_error err;
    fem_pool pool = {0};
    fem_mesh mesh = test_block_mesh(1, 1, 1, 1, &pool);
    fem_stiffness k = fem_assemble(&MATERIALS, &mesh, &pool), stored;
    fem_body body = test_solid_body("cube", &mesh), damaged = test_solid_body("cube", &mesh);
    EXPECT(fem_stiffness_put(&body, &k));
    EXPECT_OK(fem_body_get(&body, &fem_stiffness_chunk, &stored, &err));
    for (size_t bit = 0; bit < 8 * stored.packed_size; bit++) {
        stored.packed[bit / 8] ^= (uint8_t)(1U << bit % 8);
        fem_body_put(&damaged, &fem_stiffness_chunk, &stored);
        if (fem_stiffness_get(&damaged, &k, &pool, &err) == FEM_OK)
            EXPECT_OK(fem_check_indices("columns", k.columns, k.block_count, 8, false, &err));
        stored.packed[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    while (--stored.packed_size > 0) {
        fem_body_put(&damaged, &fem_stiffness_chunk, &stored);
        EXPECT_FAILURE(fem_stiffness_get(&damaged, &k, &pool, &err), FEM_BAD_INPUT, "malformed");
    }
    fem_body_free(&body);
    fem_body_free(&damaged);
    fem_pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rigid_motion_meets_no_force),
        cmocka_unit_test(test_a_uniform_strain_gives_the_stress_of_hookes_law),
        cmocka_unit_test(test_eigenvalues_match_a_closed_form),
        cmocka_unit_test(test_a_free_beam_rings_as_in_theory),
        cmocka_unit_test(test_the_estimate_is_a_close_upper_bound),
        cmocka_unit_test(test_place_and_bystanders_leave_the_estimate_alone),
        cmocka_unit_test(test_the_stored_matrix_is_small_and_has_twelve_digits),
        cmocka_unit_test(test_damaged_rows_are_refused_or_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
