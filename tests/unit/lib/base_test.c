/* Memory, sets, text and errors. */
#include "base/random.h"
#include "base/sets.h"
#include "base/text.h"
#include "common/testing.h"

static void test_a_list_keeps_its_items_as_it_grows(void **state)
{
    (void)state;
    fem_indices list = {0};
    for (uint32_t i = 0; i < 1000; i++)
        FEM_PUSH(list, i * i);
    for (uint32_t i = 0; i < 1000; i++)
        EXPECT(list.items[i] == i * i);
    EXPECT(list.count == 1000 && list.capacity < 2000);
    free(list.items);
}

static void test_pool_blocks_are_zeroed_and_aligned(void **state)
{
    (void)state;
    fem_pool pool = {0};
    for (size_t size = 0; size < 200; size++) {
        uint8_t *block = FEM_TAKE(&pool, uint8_t, size);
        EXPECT((uintptr_t)block % 64 == 0);
        for (size_t i = 0; i < size; i++)
            EXPECT(block[i]++ == 0);
    }
    fem_pool_free(&pool);
}

static jmp_buf exhausted;

static void jump_back(size_t bytes)
{
    longjmp(exhausted, bytes == SIZE_MAX ? 1 : 2);
}

static void test_a_size_that_overflows_reaches_the_handler(void **state)
{
    (void)state;
    fem_on_exhaustion(jump_back);
    switch (setjmp(exhausted)) { /* NOLINT(cert-err52-cpp): the handler may not return */
    case 0:
        free(fem_alloc(SIZE_MAX / 8 + 2, 8)); /* wraps round to 8 */
        fail();
        break;
    case 1:
        break;
    default:
        fail();
    }
    fem_on_exhaustion(NULL);
}

static void test_sets_agree_with_relabelling(void **state)
{
    (void)state;
    enum { COUNT = 300, JOINS = 220 };
    fem_random random = {1};
    uint32_t *parents = fem_sets_new(COUNT), *labels = fem_sets_new(COUNT), next = 0;
    for (int j = 0; j < JOINS; j++) {
        uint32_t a = (uint32_t)(fem_random_bits(&random) % COUNT);
        uint32_t b = (uint32_t)(fem_random_bits(&random) % COUNT), from = labels[a];
        fem_sets_join(parents, a, b);
        for (size_t i = 0; i < COUNT; i++)
            if (labels[i] == from)
                labels[i] = labels[b];
    }
    uint32_t set_count = fem_sets_number(parents, COUNT);
    for (size_t a = 0; a < COUNT; a++) {
        EXPECT(parents[a] <= next);
        next += parents[a] == next;
        for (size_t b = 0; b < a; b++)
            EXPECT((parents[a] == parents[b]) == (labels[a] == labels[b]));
    }
    EXPECT(next == set_count);
    free(parents);
    free(labels);
}

static void test_ordering_is_by_key_and_then_by_index(void **state)
{
    (void)state;
    enum { COUNT = 500 };
    const uint64_t masks[] = {0, 7, 0xff00000000000100U, UINT64_MAX};
    fem_random random = {2};
    uint64_t keys[COUNT];
    for (size_t m = 0; m < FEM_COUNT(masks); m++) {
        for (size_t i = 0; i < COUNT; i++)
            keys[i] = fem_random_bits(&random) & masks[m];
        uint32_t *order = fem_order_by_key(keys, COUNT);
        for (size_t i = 1; i < COUNT; i++)
            EXPECT(keys[order[i - 1]] < keys[order[i]] ||
                   (keys[order[i - 1]] == keys[order[i]] && order[i - 1] < order[i]));
        free(order);
    }
}

static void test_groups_skip_the_unlabelled(void **state)
{
    (void)state;
    const uint32_t labels[] = {2, FEM_NONE, 0, 2, 0}, start[] = {0, 2, 2, 4},
                   members[] = {2, 4, 0, 3};
    fem_groups groups = fem_groups_by_label(labels, FEM_COUNT(labels), 3);
    assert_memory_equal(groups.start, start, sizeof start);
    assert_memory_equal(groups.members, members, sizeof members);
    fem_groups_free(&groups);
}

/* The first outputs of SplitMix64 from the seed 0. */
static void test_random_numbers_are_the_same_everywhere(void **state)
{
    (void)state;
    fem_random random = {0};
    EXPECT(fem_random_bits(&random) == 0xe220a8397b1dcdafU);
    EXPECT(fem_random_bits(&random) == 0x6e789e6aa1b965f4U);
}

static void test_numbers_are_read_whole_or_not_at_all(void **state)
{
    (void)state;
    double numbers[2];
    EXPECT(fem_parse_numbers(numbers, 2, "-.5, 2e3 @rest", 9));
    EXPECT(numbers[0] == -0.5 && numbers[1] == 2000);
    const char *wrong[] = {"",     "1",   "1,",    ",1",    "1,2,",   "1,2,3",
                           "1,2x", "1 2", "1,nan", "inf,1", "1,1e999"};
    for (size_t i = 0; i < FEM_COUNT(wrong); i++)
        FAIL_UNLESS(!fem_parse_numbers(numbers, 2, wrong[i], strlen(wrong[i])), "%s", wrong[i]);
}

static void test_text_grows_and_messages_are_cut_to_fit(void **state)
{
    (void)state;
    fem_text text = {0};
    for (int i = 0; i < 1000; i++)
        fem_text_add(&text, "%03d", i);
    EXPECT(text.count == 3000 && strcmp(text.items + 2994, "998999") == 0);
    fem_error err;
    EXPECT(fem_fail(&err, FEM_USAGE, "%s", text.items) == FEM_USAGE);
    EXPECT_FAILURE(fem_fail_within(&err, FEM_SYSTEM, "line %d", 7), FEM_SYSTEM, "line 7: 000001");
    EXPECT(strlen(err.message) == sizeof err.message - 1);
    free(text.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_list_keeps_its_items_as_it_grows),
        cmocka_unit_test(test_pool_blocks_are_zeroed_and_aligned),
        cmocka_unit_test(test_a_size_that_overflows_reaches_the_handler),
        cmocka_unit_test(test_sets_agree_with_relabelling),
        cmocka_unit_test(test_ordering_is_by_key_and_then_by_index),
        cmocka_unit_test(test_groups_skip_the_unlabelled),
        cmocka_unit_test(test_random_numbers_are_the_same_everywhere),
        cmocka_unit_test(test_numbers_are_read_whole_or_not_at_all),
        cmocka_unit_test(test_text_grows_and_messages_are_cut_to_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
