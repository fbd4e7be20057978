/* Named arrays: old and new readers get along, and a malformed payload is refused. */
#include "base/memory.h"
#include "common/testing.h"
#include "stream/record.h"

#include <float.h>

typedef struct {
    const char *title;
    double scale;
    size_t count;
    uint32_t (*pairs)[2];
    float *weights;
    uint8_t *marks;
} sample;

static const fem_field FIELDS[] = {
    FEM_TEXT(sample, "title", title),
    FEM_ARRAY(sample, "pairs", pairs, FEM_U32, count),
    FEM_ARRAY(sample, "weights", weights, FEM_F32, count),
    FEM_OPTIONAL(sample, "sixteen_letters_", marks, FEM_U8, count),
    FEM_VALUE(sample, "scale", scale, FEM_F64),
};
static const fem_layout NEW = FEM_LAYOUT("TEST", 1, sample, FIELDS);
static const fem_layout OLD = {"TEST", 1, sizeof(sample), FIELDS, 3};

static uint32_t pairs[3][2] = {{1, 2}, {3, 4}, {5, 6}};
static float weights[3] = {0.5F, 1, -2};
static uint8_t marks[3] = {7, 8, 9};
static const sample FULL = {"hi", 2.5, 3, pairs, weights, marks};

static void test_a_record_comes_back_as_it_went(void **state)
{
    (void)state;
    fem_error err;
    fem_chunk chunk = {0};
    sample read;
    fem_record_encode(&chunk, &NEW, &FULL);
    assert_memory_equal(
        chunk.data,
        "title\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\3\0\0\0\0\0\0\0hi\0\0\0\0\0\0pairs", 45);
    EXPECT_OK(fem_record_decode(&read, &NEW, &chunk, &err));
    EXPECT(strcmp(read.title, "hi") == 0 && read.scale == 2.5 && read.count == 3);
    assert_memory_equal(read.pairs, pairs, sizeof pairs);
    assert_memory_equal(read.weights, weights, sizeof weights);
    assert_memory_equal(read.marks, marks, sizeof marks);
    fem_chunk_free(&chunk);
}

static void test_a_used_buffer_leaves_no_trace_in_the_padding(void **state)
{
    (void)state;
    fem_chunk fresh = {0}, used = {.data = FEM_NEW(uint8_t, 1000), .capacity = 1000};
    memset(used.data, 0xaa, used.capacity);
    fem_record_encode(&fresh, &NEW, &FULL);
    fem_record_encode(&used, &NEW, &FULL);
    EXPECT(fresh.checksum == used.checksum);
    fem_chunk_free(&fresh);
    fem_chunk_free(&used);
}

static void test_unknown_fields_are_skipped_and_missing_ones_are_zero(void **state)
{
    (void)state;
    fem_error err;
    fem_chunk chunk = {0};
    sample read;
    for (int newer_writer = 0; newer_writer < 2; newer_writer++) {
        fem_record_encode(&chunk, newer_writer ? &NEW : &OLD, &FULL);
        EXPECT_OK(fem_record_decode(&read, newer_writer ? &OLD : &NEW, &chunk, &err));
        EXPECT(read.count == 3 && read.weights[2] == -2 && !read.marks && read.scale == 0);
    }
    fem_record_encode(&chunk, &NEW, &(sample){0});
    EXPECT_OK(fem_record_decode(&read, &NEW, &chunk, &err));
    EXPECT(read.title[0] == '\0' && read.count == 0);
    chunk.version++;
    EXPECT_FAILURE(fem_record_decode(&read, &NEW, &chunk, &err), FEM_BAD_INPUT, "upgrade");
    fem_chunk_free(&chunk);
}

static void test_each_fault_of_a_field_is_named(void **state)
{
    (void)state;
    const double numbers[] = {1, NAN, INFINITY};
    const struct {
        const char *name;
        fem_type type;
        size_t row_size, row_count;
        const void *rows;
        const char *words;
    } faults[] = {
        {"scale", FEM_U64, 8, 1, numbers, "wrong type"},
        {"pairs", FEM_U32, 4, 3, pairs, "wrong type"},
        {"scale", FEM_F64, 8, 0, numbers, "one row"},
        {"scale", FEM_F64, 8, 1, numbers + 1, "not finite"},
        {"scale", FEM_F64, 8, 1, numbers + 2, "not finite"},
        {"weights", FEM_F32, 4, 2, weights, "differs in length"},
        {"title", FEM_U8, 1, 2, "hi", "terminator"},
        {"other", FEM_U8, 1, 2, "hi", "'weights' is missing"},
    };
    fem_error err;
    fem_chunk chunk = {0};
    sample read;
    for (size_t i = 0; i < FEM_COUNT(faults); i++) {
        fem_record_encode(&chunk, &NEW, &(sample){.count = 3, .pairs = pairs});
        fem_record_append(&chunk, faults[i].name, faults[i].type, faults[i].row_size,
                          faults[i].rows, faults[i].row_count);
        EXPECT_FAILURE(fem_record_decode(&read, &NEW, &chunk, &err), FEM_BAD_INPUT,
                       faults[i].words);
    }
    fem_chunk_free(&chunk);
}

static bool lies_within(const fem_chunk *chunk, const void *rows, size_t size)
{
    const uint8_t *first = rows;
    return !rows || (first >= chunk->data && size <= (size_t)(chunk->data + chunk->size - first));
}

static void expect_refused_or_in_bounds(const fem_chunk *chunk)
{
    fem_error err;
    sample read;
    if (fem_record_decode(&read, &NEW, chunk, &err) != FEM_OK)
        return;
    EXPECT(read.count == 0 || (read.pairs && read.weights));
    EXPECT(lies_within(chunk, read.pairs, 8 * read.count) &&
           lies_within(chunk, read.weights, 4 * read.count) &&
           lies_within(chunk, read.marks, read.count));
    EXPECT(isfinite(read.scale) && strlen(read.title) <= chunk->size);
}

/* Checksums stop accidents before this. Here the damage is the writer's own. */
static void test_no_payload_leads_a_view_out_of_its_chunk(void **state)
{
    (void)state;
    fem_chunk chunk = {0};
    fem_record_encode(&chunk, &NEW, &FULL);
    for (size_t at = 0; at < chunk.size; at++) {
        uint8_t kept = chunk.data[at];
        for (unsigned value = 0; value < 256; value++) {
            chunk.data[at] = (uint8_t)value;
            expect_refused_or_in_bounds(&chunk);
        }
        chunk.data[at] = kept;
    }
    while (chunk.size-- > 0)
        expect_refused_or_in_bounds(&chunk);
    fem_chunk_free(&chunk);
}

static void test_a_number_that_is_not_finite_is_found_anywhere(void **state)
{
    (void)state;
    enum { COUNT = 37 };
    typedef struct {
        size_t count;
        float *singles;
        double *doubles;
    } reals;
    const fem_field fields[] = {FEM_ARRAY(reals, "singles", singles, FEM_F32, count),
                                FEM_ARRAY(reals, "doubles", doubles, FEM_F64, count)};
    const fem_layout layout = FEM_LAYOUT("REAL", 1, reals, fields);
    const float faults[] = {INFINITY, -INFINITY, NAN};
    float singles[COUNT];
    double doubles[COUNT];
    const reals record = {COUNT, singles, doubles};
    for (size_t i = 0; i < COUNT; i++) {
        singles[i] = i % 2 ? FLT_MAX : -FLT_MAX;
        doubles[i] = i % 2 ? DBL_MAX : -DBL_MAX;
    }
    for (size_t i = 0; i < COUNT * FEM_COUNT(faults); i++) {
        EXPECT(fem_record_is_finite(&layout, &record));
        singles[i % COUNT] = faults[i / COUNT];
        EXPECT(!fem_record_is_finite(&layout, &record));
        singles[i % COUNT] = 0;
        doubles[i % COUNT] = faults[i / COUNT];
        EXPECT(!fem_record_is_finite(&layout, &record));
        doubles[i % COUNT] = 0;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_record_comes_back_as_it_went),
        cmocka_unit_test(test_a_used_buffer_leaves_no_trace_in_the_padding),
        cmocka_unit_test(test_unknown_fields_are_skipped_and_missing_ones_are_zero),
        cmocka_unit_test(test_each_fault_of_a_field_is_named),
        cmocka_unit_test(test_no_payload_leads_a_view_out_of_its_chunk),
        cmocka_unit_test(test_a_number_that_is_not_finite_is_found_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
