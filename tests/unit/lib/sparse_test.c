/* The sparse Cholesky factor, on seeded random matrices whose solutions are known. */
#include "base/random.h"
#include "base/thread_pool.h"
#include "common/testing.h"
#include "mechanics/sparse/cholesky.h"

typedef struct {
    fem_pool pool;
    fem_cholesky matrix;
    size_t size;
    double *solution, *product;
} fixture;

/* A spring k (a . x_i - b . x_j)^2 / 2 between two nodes. */
static void add_spring(fixture *fix, const uint32_t nodes[2], fem_random *random)
{
    size_t width = fix->matrix.width;
    double pull[2][6] = {{0}}, stretch = 0;
    for (size_t i = 0; i < 2 * width; i++) {
        pull[i / width][i % width] = fem_random_between(random, -1, 1);
        stretch += pull[i / width][i % width] * fix->solution[nodes[i / width] * width + i % width];
    }
    for (size_t i = 0; i < 2 * width; i++)
        fix->product[nodes[i / width] * width + i % width] += stretch * pull[i / width][i % width];
    for (int pair = 0; pair < 3; pair++) {
        int a = pair / 2, b = (pair + 1) / 2;
        double block[36];
        for (size_t i = 0; i < width * width; i++)
            block[i] = pull[a][i / width] * pull[b][i % width];
        fem_cholesky_add(&fix->matrix, nodes[a], nodes[b], block, width, 0, width);
    }
}

/* A grid with `side` nodes along x and y, of whose edges about the share `kept` is there. */
static fixture make(size_t node_count, uint32_t side, size_t width, double kept, bool placed)
{
    fem_random random = {node_count};
    fixture fix = {.size = node_count * width};
    fem_vec3 *places = FEM_TAKE(&fix.pool, fem_vec3, node_count);
    uint32_t *edges = FEM_TAKE(&fix.pool, uint32_t, 8 * node_count);
    size_t count = 0;
    for (uint32_t n = 0; n < node_count; n++) {
        const uint32_t steps[] = {1, side, side + 1, side * side};
        uint32_t row = n / side % side, layer = n / side / side;
        places[n] = fem_scale(fem_vec(n % side, row, layer), placed);
        for (int i = 0; i < 4; i++)
            if (n + steps[i] < node_count && fem_random_between(&random, 0, 1) < kept) {
                edges[count++] = n;
                edges[count++] = n + steps[i];
            }
    }
    fem_groups graph = fem_graph_of_groups(edges, 2, count / 2, node_count);
    fem_cholesky_analyse(&fix.matrix, &graph, places, node_count, width, &fix.pool);
    fix.matrix = fem_cholesky_new(&fix.matrix, &fix.pool);
    fem_groups_free(&graph);
    fix.solution = FEM_TAKE(&fix.pool, double, fix.size);
    fix.product = FEM_TAKE(&fix.pool, double, fix.size);
    for (size_t i = 0; i < fix.size; i++) {
        fix.product[i] = fix.solution[i] = fem_random_between(&random, -1, 1);
        fem_cholesky_add(&fix.matrix, i / width, i / width, &(double){1}, 1, i % width, 1);
    }
    for (size_t e = 0; e < count; e += 2)
        add_spring(&fix, edges + e, &random);
    return fix;
}

static float *solve(fixture *fix, bool portable, const fem_threads *threads)
{
    float *vector = FEM_TAKE(&fix->pool, float, fix->size);
    for (size_t i = 0; i < fix->size; i++)
        vector[i] = (float)fix->product[i];
    (portable ? fem_cholesky_factor_portable : FEM_DISPATCH(fem_cholesky_factor))(&fix->matrix,
                                                                                  threads);
    (portable ? fem_cholesky_solve_portable : FEM_DISPATCH(fem_cholesky_solve))(&fix->matrix,
                                                                                vector, threads);
    return vector;
}

static void test_any_graph_is_solved(void **state)
{
    (void)state;
    for (size_t trial = 0; trial < 96; trial++) {
        const double kept[] = {1, 0.5, 0.1, 0};
        fixture fix = make(1 + trial * trial / 24 + trial / 2, 2 + (uint32_t)trial % 11,
                           trial / 4 % 2 ? 6 : 3, kept[trial % 4], trial % 5 > 0);
        const float *found = solve(&fix, trial % 3 == 0, NULL);
        for (size_t i = 0; i < fix.size; i++)
            EXPECT_NEAR(found[i], fix.solution[i], 1e-5);
        fem_pool_free(&fix.pool);
    }
}

static void test_threads_do_not_change_the_answer(void **state)
{
    (void)state;
    fixture fix = make(1600, 40, 6, 1, true);
    const fem_threads *threads = fem_thread_pool_start(3);
    const float *alone = solve(&fix, false, NULL), *shared = solve(&fix, false, threads);
    EXPECT(fix.matrix.level_count > 1);
    for (size_t i = 0; i < fix.size; i++) {
        EXPECT_NEAR(alone[i], fix.solution[i], 1e-5);
        EXPECT(alone[i] == shared[i]);
    }
    fem_thread_pool_stop(threads);
    fem_pool_free(&fix.pool);
}

static void test_a_sheet_fills_far_less_than_its_band(void **state)
{
    (void)state;
    fixture fix = make(10000, 100, 3, 1, true);
    EXPECT(fix.matrix.factor_count < fix.size * 300 / 2);
    fem_pool_free(&fix.pool);
}

/* The fixture's matrix is at least the identity. */
static void choose(fixture *fix, double bound)
{
    float *ones = FEM_TAKE(&fix->pool, float, 2 * fix->matrix.node_count);
    for (size_t i = 0; i < 2 * fix->matrix.node_count; i++)
        ones[i] = 1;
    fem_cholesky_choose_precision(&fix->matrix, ones, bound);
}

static void test_half_precision_is_close_and_falls_back_to_full(void **state)
{
    (void)state;
    const fem_threads *threads = fem_thread_pool_start(3);
    for (size_t trial = 0; trial < 40; trial++) {
        const double kept[] = {1, 0.5, 0.1, 0};
        fixture fix = make(trial ? trial * trial / 4 + trial : 900, 2 + (uint32_t)(trial + 28) % 31,
                           6, kept[trial % 4], trial % 5 < 4);
        choose(&fix, 1);
        EXPECT(fix.matrix.half_precision);
        const float *alone = solve(&fix, trial % 3 == 1, NULL),
                    *shared = solve(&fix, trial % 3 == 1, threads);
        choose(&fix, 1e-7);
        EXPECT(!fix.matrix.half_precision);
        const float *exact = solve(&fix, false, NULL);
        for (size_t i = 0; i < fix.size; i++) {
            EXPECT_NEAR(alone[i], fix.solution[i], 1e-3);
            EXPECT(alone[i] == shared[i]);
            EXPECT_NEAR(exact[i], fix.solution[i], 1e-5);
        }
        fem_pool_free(&fix.pool);
    }
    fem_thread_pool_stop(threads);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_graph_is_solved),
        cmocka_unit_test(test_threads_do_not_change_the_answer),
        cmocka_unit_test(test_a_sheet_fills_far_less_than_its_band),
        cmocka_unit_test(test_half_precision_is_close_and_falls_back_to_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
