/* The shell's elements, on seeded random faces. */
#include "base/rotation.h"
#include "body/shell.h"
#include "common/random.h"
#include "common/testing.h"
#include "mechanics/plate.h"

enum { NODES = 5 };
static const double THICKNESS = 0.05, YOUNG = 1e6, POISSON = 0.3;

/* A quad and a triangle. */
typedef struct {
    fem_vec3 rest[NODES], shifts[NODES];
    fem_mat3 turns[NODES];
    fem_mesh mesh;
    fem_plates plates;
    fem_plastic plastics[2];
    fem_plate_options terms;
    fem_random random;
    fem_pool pool;
} fixture;

static void start(fixture *fix, uint64_t seed, double warp, double yield)
{
    static uint32_t faces[2][4] = {{0, 1, 2, 3}, {1, 4, 2, FEM_NONE}};
    static double thickness[NODES];
    static const double plan[NODES][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {2, 0.5}};
    *fix = (fixture){.random = {seed}};
    for (int n = 0; n < NODES; n++) {
        fem_vec3 jitter = test_random_vector(&fix->random, 0.2);
        fix->rest[n] = fem_vec(plan[n][0] + jitter.x, plan[n][1] + jitter.y, warp * jitter.z);
        fix->turns[n] = fem_mat_identity();
        thickness[n] = THICKNESS;
    }
    fix->mesh = (fem_mesh){NODES, fix->rest, .face_count = 2, faces, thickness};
    fem_material material = {YOUNG, POISSON, 1000, .yield = yield};
    fem_materials materials = {.count = 1, .table = &material};
    fix->plates = fem_plates_build(&fix->mesh, &materials, (uint32_t[]){0, 1}, 2, NULL, &fix->pool);
    fix->terms = (fem_plate_options){.objective = true, .plastics = fix->plastics};
}

/* A large rigid rotation, and a distortion of this size. */
static void toss(fixture *fix, double size)
{
    fem_mat3 rigid = fem_rotation_from_vector(test_random_vector(&fix->random, 3));
    for (int n = 0; n < NODES; n++) {
        fem_vec3 moved = fem_mat_apply(
            rigid, fem_add(fix->rest[n], test_random_vector(&fix->random, size / 10)));
        fix->shifts[n] = fem_sub(moved, fix->rest[n]);
        fix->turns[n] =
            fem_mat_mul(rigid, fem_rotation_from_vector(test_random_vector(&fix->random, size)));
    }
}

static void pose(fem_plate_node nodes[NODES], const fixture *fix)
{
    for (int n = 0; n < NODES; n++) {
        double q[4];
        fem_rotation_to_quaternion(q, fix->turns[n]);
        nodes[n] = (fem_plate_node){{fix->shifts[n].x, fix->shifts[n].y, fix->shifts[n].z},
                                    {q[0], q[1], q[2], q[3]}};
    }
}

/* Returns the energy, with unknown `nudged` changed by `by`. */
static double respond(double gradient[6 * NODES], fixture fix, int nudged, double by, bool portable)
{
    fem_vec3 change = fem_scale(fem_mat_identity().row[nudged % 3], by);
    if (nudged % 6 < 3)
        fix.shifts[nudged / 6] = fem_add(fix.shifts[nudged / 6], change);
    else
        fix.turns[nudged / 6] =
            fem_mat_mul(fem_rotation_from_vector(change), fix.turns[nudged / 6]);
    fem_plate_node nodes[NODES], sums[NODES] = {0};
    pose(nodes, &fix);
    bool flowing = false;
    double twice = (portable ? fem_plates_gradient_portable : FEM_DISPATCH(fem_plates_gradient))(
        fix.plates, &fix.terms, nodes, sums, &flowing);
    for (int i = 0; i < 6 * NODES; i++)
        gradient[i] = i % 6 < 3 ? sums[i / 6].displacement[i % 3] : sums[i / 6].rotation[i % 3];
    return twice / 2;
}

static void test_forces_and_moments_are_the_gradient_of_the_energy(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        fixture fix;
        start(&fix, seed, 1, 1e14);
        toss(&fix, 0.6);
        for (int i = 0; i < 12 && seed % 4 > 1; i++)
            fix.plastics[i / 6].offset[i % 6] = (float)test_random_vector(&fix.random, 0.01).x;
        double gradient[6 * NODES], unused[6 * NODES];
        respond(gradient, fix, 0, 0, seed % 2);
        for (int i = 0; i < 6 * NODES; i++) {
            double rise =
                respond(unused, fix, i, 1e-5, true) - respond(unused, fix, i, -1e-5, true);
            EXPECT_NEAR(gradient[i], rise / 2e-5, 1e-4);
        }
        fem_pool_free(&fix.pool);
    }
}

static void test_the_matrix_is_the_derivative_of_the_forces_at_any_attitude(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 10; seed++) {
        fixture fix;
        start(&fix, seed, 1, 0);
        toss(&fix, 0);
        double less[6 * NODES], more[6 * NODES];
        EXPECT_NEAR(respond(less, fix, 0, 0, false), 0, 1e-20);
        fem_cholesky matrix;
        fem_plate_node nodes[NODES];
        pose(nodes, &fix);
        fem_plates_analyse(&matrix, &fix.mesh, (fem_indices){(uint32_t[]){0, 1}, 2, 0},
                           (uint32_t[]){0, 1, 2, 3, 4}, NODES, &fix.pool);
        matrix = fem_cholesky_new(&matrix, &fix.pool);
        FEM_DISPATCH(fem_plates_assemble)(fix.plates, &fix.terms, nodes, &matrix);
        for (int column = 0; column < 6 * NODES; column++) {
            respond(less, fix, column, -1e-6, false);
            respond(more, fix, column, 1e-6, false);
            uint32_t rank = matrix.ranks[column / 6];
            for (size_t i = 6 * (size_t)matrix.starts[rank];
                 i < 6 * (size_t)matrix.starts[rank + 1]; i++) {
                size_t row = 6 * (size_t)matrix.order[matrix.rows[i / 6]] + i % 6;
                EXPECT_NEAR(matrix.blocks[i / 6 * 36 + (size_t)column % 6 * 6 + i % 6],
                            (more[row] - less[row]) / 2e-6, 1e-3);
            }
        }
        fem_pool_free(&fix.pool);
    }
}

/* Stretches by xx, yy and xy, and bends to w = -(xx x^2 + yy y^2) / 2 - xy x y. */
static void impose(fixture *fix, fem_vec3 strain, fem_vec3 curvature, fem_plate_node nodes[NODES])
{
    fix->terms.objective = false;
    for (int n = 0; n < NODES; n++) {
        double x = fix->rest[n].x, y = fix->rest[n].y;
        double along = curvature.x * x + curvature.z * y,
               across = curvature.z * x + curvature.y * y;
        nodes[n] = (fem_plate_node){{strain.x * x + strain.z * y, strain.z * x + strain.y * y,
                                     -(along * x + across * y) / 2},
                                    {-across, along}};
    }
}

/* Of the energy, at the strains xx, yy and xy. */
static double density_of(fem_vec3 e)
{
    return YOUNG / (1 - POISSON * POISSON) / 2 *
           (e.x * e.x + e.y * e.y + 2 * POISSON * e.x * e.y + 2 * (1 - POISSON) * e.z * e.z);
}

static void test_distorted_faces_pass_the_patch_test(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 10; seed++) {
        fixture fix;
        start(&fix, seed, 0, 0);
        fem_vec3 strain = test_random_vector(&fix.random, 1e-3),
                 curvature = test_random_vector(&fix.random, 0.1);
        fem_plate_node nodes[NODES];
        fem_plate_stress found[2];
        impose(&fix, strain, curvature, nodes);
        FEM_DISPATCH(fem_plates_measure)(fix.plates, &fix.terms, nodes, found);
        for (int i = 0; i < 4; i++) {
            fem_vec3 e = fem_add_scaled(strain, (i % 2 - 0.5) * THICKNESS, curvature);
            const fem_vec3 *rows = found[i / 2].walls[i % 2].row;
            double modulus = YOUNG / (1 - POISSON * POISSON);
            EXPECT_NEAR(rows[0].x, modulus * (e.x + POISSON * e.y), 1e-6);
            EXPECT_NEAR(rows[1].y, modulus * (e.y + POISSON * e.x), 1e-6);
            EXPECT_NEAR(rows[0].y, YOUNG / (1 + POISSON) * e.z, 1e-6);
        }
        for (size_t f = 0; f < 2; f++)
            EXPECT_NEAR(found[f].energy / fem_face_volume(&fix.mesh, f),
                        density_of(strain) + THICKNESS * THICKNESS / 12 * density_of(curvature),
                        1e-9);
        fem_pool_free(&fix.pool);
    }
}

static double von_mises_squared(fem_mat3 s)
{
    return 1.5 * fem_mat_dot(s, s) - 0.5 * pow(fem_mat_trace(s), 2);
}

static void test_flow_ends_on_the_yield_surface(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 30; seed++) {
        fixture fix;
        start(&fix, seed, 0, 1e3);
        fem_plate_node nodes[NODES], sums[NODES] = {0};
        fem_plate_stress found[2];
        fem_vec3 strain = test_random_vector(&fix.random, 0.02 * (double)(seed % 3));
        impose(&fix, strain, test_random_vector(&fix.random, 3), nodes);
        bool flowing = false;
        fix.terms.commits = true;
        FEM_DISPATCH(fem_plates_gradient)(fix.plates, &fix.terms, nodes, sums, &flowing);
        FEM_DISPATCH(fem_plates_measure)(fix.plates, &fix.terms, nodes, found);
        for (int f = 0; f < 2; f++) {
            double middle =
                von_mises_squared(fem_mat_add_scaled(found[f].walls[1], 1, found[f].walls[0])) / 4;
            double bent =
                von_mises_squared(fem_mat_add_scaled(found[f].walls[1], -1, found[f].walls[0])) / 9;
            EXPECT(flowing && fix.plastics[f].strain > 0);
            EXPECT_NEAR(sqrt(middle + bent), 1e3, 0.01);
        }
        fem_pool_free(&fix.pool);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_forces_and_moments_are_the_gradient_of_the_energy),
        cmocka_unit_test(test_the_matrix_is_the_derivative_of_the_forces_at_any_attitude),
        cmocka_unit_test(test_distorted_faces_pass_the_patch_test),
        cmocka_unit_test(test_flow_ends_on_the_yield_surface),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
