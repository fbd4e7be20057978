#include "base/rotation.h"
#include "common/random.h"
#include "common/testing.h"

enum { TRIALS = 500 };

static double difference(fem_mat3 a, fem_mat3 b)
{
    fem_mat3 d = fem_mat_add_scaled(a, -1, b);
    return sqrt(fem_mat_dot(d, d));
}

static fem_mat3 diagonal(fem_vec3 d)
{
    return fem_mat_rows(fem_vec(d.x, 0, 0), fem_vec(0, d.y, 0), fem_vec(0, 0, d.z));
}

static void expect_rotation(fem_mat3 m)
{
    EXPECT_NEAR(difference(fem_mat_rotate(m, fem_mat_identity()), fem_mat_identity()), 0, 1e-12);
    EXPECT_NEAR(fem_mat_det(m), 1, 1e-12);
}

static void test_rotation_vectors_are_right_handed(void **state)
{
    (void)state;
    fem_mat3 quarter = fem_rotation_from_vector(fem_vec(0, 0, FEM_PI / 2));
    EXPECT_NEAR_VEC(fem_mat_apply(quarter, fem_vec(1, 0, 0)), fem_vec(0, 1, 0), 1e-15);
    EXPECT(difference(fem_rotation_from_vector(fem_vec(0, 0, 0)), fem_mat_identity()) == 0);
}

static void test_quaternions_give_back_their_rotation(void **state)
{
    (void)state;
    fem_random random = {3};
    for (int trial = 0; trial < TRIALS; trial++) {
        fem_vec3 turn = test_random_vector(&random, 4);
        fem_mat3 rotation =
            fem_rotation_from_vector(trial % 2 ? turn : fem_scale(fem_unit(turn), FEM_PI));
        double q[4];
        fem_rotation_to_quaternion(q, rotation);
        EXPECT(q[3] >= 0);
        EXPECT_NEAR(difference(fem_rotation_from_quaternion(q), rotation), 0, 1e-13);
    }
}

static void test_eigenvectors_rebuild_the_matrix(void **state)
{
    (void)state;
    fem_random random = {4};
    for (int trial = 0; trial < TRIALS; trial++) {
        fem_vec3 wanted = test_random_vector(&random, 5);
        wanted.y = trial % 3 ? wanted.y : wanted.x;
        fem_mat3 axes, m = fem_mat_rotate(fem_rotation_from_vector(test_random_vector(&random, 3)),
                                          diagonal(wanted));
        fem_vec3 values = fem_mat_eigen(m, &axes);
        EXPECT(values.x >= values.y && values.y >= values.z);
        expect_rotation(axes);
        EXPECT_NEAR(difference(fem_mat_rotate(axes, m), diagonal(values)), 0, 1e-12);
    }
}

static void test_the_nearest_rotation_survives_flat_and_mirrored_matrices(void **state)
{
    (void)state;
    const double least[] = {0.7, 0, -0.3};
    fem_random random = {5};
    for (int trial = 0; trial < TRIALS; trial++) {
        fem_mat3 rotation = fem_rotation_from_vector(test_random_vector(&random, 3));
        fem_mat3 stretch = fem_mat_rotate(fem_rotation_from_vector(test_random_vector(&random, 3)),
                                          diagonal(fem_vec(2, 1, least[trial % 3])));
        EXPECT_NEAR(difference(fem_rotation_nearest(fem_mat_mul(rotation, stretch)), rotation), 0,
                    1e-12);
        fem_vec3 line = test_random_vector(&random, 1);
        expect_rotation(fem_rotation_nearest(fem_mat_outer(line, rotation.row[0])));
    }
    expect_rotation(fem_rotation_nearest(fem_mat_diagonal(0)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rotation_vectors_are_right_handed),
        cmocka_unit_test(test_quaternions_give_back_their_rotation),
        cmocka_unit_test(test_eigenvectors_rebuild_the_matrix),
        cmocka_unit_test(test_the_nearest_rotation_survives_flat_and_mirrored_matrices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
