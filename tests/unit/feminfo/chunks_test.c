#include "body/stiffness.h"
#include "chunks.h"
#include "common/block.h"
#include "common/testing.h"

static void test_the_check_finds_a_fault_in_a_part_that_playing_never_reads(void **state)
{
    (void)state;
    fem_error err;
    fem_pool pool = {0};
    fem_mesh mesh = test_block_mesh(1, 1, 1, 1, &pool);
    fem_body body = test_solid_body("block", &mesh);
    double masses[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    uint32_t starts[9] = {0, 1, 2, 3, 4, 5, 6, 7, 8}, columns[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    fem_stiffness stiffness = {
        8, masses, 9, starts, 8, columns, .blocks = FEM_TAKE(&pool, fem_mat3, 8)};
    fem_body_put(&body, &fem_stiffness_chunk, &stiffness);
    EXPECT_OK(chunks_check(&body, &err));

    uint32_t *const targets[] = {&starts[0], &starts[4], &starts[4], &starts[8], &columns[7]};
    const uint32_t values[] = {1, 3, 99, 9, 8};
    for (size_t i = 0; i < FEM_COUNT(targets); i++) {
        uint32_t kept = *targets[i];
        *targets[i] = values[i];
        fem_body_put(&body, &fem_stiffness_chunk, &stiffness);
        EXPECT_FAILURE(chunks_check(&body, &err), FEM_BAD_INPUT, "body 'block'");
        *targets[i] = kept;
    }
    fem_body_free(&body);
    fem_pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_check_finds_a_fault_in_a_part_that_playing_never_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
