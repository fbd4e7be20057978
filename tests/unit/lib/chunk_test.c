/* The container: nothing that is cut or damaged passes for whole. */
#include "base/memory.h"
#include "common/testing.h"
#include "stream/chunk.h"

#include <xxhash.h>

enum { SIGNATURE_SIZE = 16, HEADER_SIZE = 32 };
static const char *const PAYLOADS[] = {"first", "", "the third payload"};

typedef struct {
    char *bytes;
    size_t size;
} buffer;

/* Writes `copies` streams; the last ends with `failure` if there is one. */
static buffer write_sample(int copies, const char *failure)
{
    fem_error err;
    buffer out = {0};
    FILE *file = open_memstream(&out.bytes, &out.size);
    while (copies-- > 0) {
        fem_writer writer = {.file = file, .name = "memory"};
        for (size_t i = 0; i < FEM_COUNT(PAYLOADS); i++) {
            fem_chunk chunk = {"TEST", 7, .data = (uint8_t *)PAYLOADS[i],
                               .size = strlen(PAYLOADS[i])};
            fem_chunk_seal(&chunk);
            EXPECT_OK(fem_writer_put(&writer, &chunk, &err));
        }
        if (failure && copies == 0)
            fem_writer_abort(&writer, failure);
        else
            EXPECT_OK(fem_writer_end(&writer, &err));
    }
    fclose(file);
    return out;
}

/* Counts the chunks that come before the end or the failure; each must be intact. */
static fem_status read_sample(size_t *count, char *bytes, size_t size, fem_error *err)
{
    fem_reader reader = {.file = size ? fmemopen(bytes, size, "rb") : fopen("/dev/null", "rb"),
                         .name = "memory"};
    fem_chunk chunk = {0};
    fem_status status = FEM_OK;
    bool done = false;
    for (*count = 0; (status = fem_reader_next(&reader, &chunk, &done, err)) == FEM_OK && !done;
         ++*count) {
        const char *payload = PAYLOADS[*count % FEM_COUNT(PAYLOADS)];
        EXPECT(fem_chunk_is(&chunk, "TEST") && chunk.version == 7 && chunk.size == strlen(payload));
        EXPECT(chunk.size == 0 || memcmp(chunk.data, payload, chunk.size) == 0);
    }
    fem_chunk_free(&chunk);
    fclose(reader.file);
    return status;
}

static size_t chunks_within(size_t size)
{
    size_t count = 0;
    for (size_t end = SIGNATURE_SIZE; count < FEM_COUNT(PAYLOADS); count++)
        if ((end += HEADER_SIZE + strlen(PAYLOADS[count])) > size)
            break;
    return count;
}

static void test_the_bytes_are_those_of_the_format_page(void **state)
{
    (void)state;
    buffer sample = write_sample(1, NULL);
    assert_memory_equal(sample.bytes,
                        "\x89"
                        "FEM\r\n\x1a\n\2\0\0\0\0\0\0\0TEST\7\0\0\0\5\0\0\0\0\0\0\0",
                        32);
    const uint64_t checksums[] = {XXH3_64bits("first", 5), XXH3_64bits(sample.bytes + 16, 24)};
    assert_memory_equal(sample.bytes + 32, checksums, sizeof checksums);
    assert_memory_equal(sample.bytes + 48, "firstTEST", 9);
    assert_memory_equal(sample.bytes + sample.size - HEADER_SIZE, "END \1\0\0\0\0\0\0\0\0\0\0\0",
                        16);
    free(sample.bytes);
}

static void test_a_cut_at_any_byte_yields_the_whole_chunks_and_fails(void **state)
{
    (void)state;
    fem_error err;
    buffer sample = write_sample(1, NULL);
    for (size_t size = 0, count = 0; size < sample.size; size++) {
        EXPECT_FAILURE(read_sample(&count, sample.bytes, size, &err), FEM_BAD_INPUT,
                       size ? "cut short" : "empty");
        EXPECT(count == chunks_within(size));
    }
    free(sample.bytes);
}

static void test_any_flipped_bit_is_found(void **state)
{
    (void)state;
    fem_error err;
    buffer sample = write_sample(1, NULL);
    uint8_t *bytes = (uint8_t *)sample.bytes;
    for (size_t bit = 0, count = 0; bit < 8 * sample.size; bit++) {
        bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        EXPECT(read_sample(&count, sample.bytes, sample.size, &err) == FEM_BAD_INPUT);
        EXPECT(count == chunks_within(bit / 8));
        bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    free(sample.bytes);
}

static void test_streams_concatenate_only_when_each_is_whole(void **state)
{
    (void)state;
    fem_error err;
    size_t count = 0;
    buffer sample = write_sample(2, NULL);
    EXPECT_OK(read_sample(&count, sample.bytes, sample.size, &err));
    EXPECT(count == 2 * FEM_COUNT(PAYLOADS));
    size_t half = sample.size / 2;
    char *joined = FEM_NEW(char, sample.size);
    for (size_t cut = 1; cut < half; cut++) {
        memcpy(joined, sample.bytes, cut);
        memcpy(joined + cut, sample.bytes, half);
        EXPECT(read_sample(&count, joined, cut + half, &err) == FEM_BAD_INPUT);
        EXPECT(read_sample(&count, sample.bytes, half + cut, &err) == FEM_BAD_INPUT);
    }
    sample.bytes[half] = '\n';
    EXPECT_FAILURE(read_sample(&count, sample.bytes, half + 1, &err), FEM_BAD_INPUT, "stray bytes");
    free(joined);
    free(sample.bytes);
}

static void test_an_error_chunk_names_the_first_cause(void **state)
{
    (void)state;
    fem_error err;
    size_t count = 0;
    buffer sample = write_sample(2, "second: an earlier stage failed: first: no luck");
    EXPECT(read_sample(&count, sample.bytes, sample.size, &err) == FEM_BAD_INPUT);
    assert_string_equal(err.message, "an earlier stage failed: first: no luck");
    free(sample.bytes);
}

static void test_a_false_size_claims_no_memory(void **state)
{
    (void)state;
    fem_error err;
    size_t count = 0;
    buffer sample = write_sample(1, NULL);
    const uint64_t sizes[] = {FEM_LARGEST_CHUNK, UINT64_C(1) << 40};
    for (size_t i = 0; i < FEM_COUNT(sizes); i++) {
        memcpy(sample.bytes + SIGNATURE_SIZE + 8, &sizes[i], 8);
        uint64_t checksum = XXH3_64bits(sample.bytes + SIGNATURE_SIZE, 24);
        memcpy(sample.bytes + SIGNATURE_SIZE + 24, &checksum, 8);
        EXPECT_FAILURE(read_sample(&count, sample.bytes, sample.size, &err), FEM_BAD_INPUT,
                       i ? "16 GiB" : "cut short");
    }
    free(sample.bytes);
}

static void test_a_newer_stream_asks_for_an_upgrade(void **state)
{
    (void)state;
    fem_error err;
    size_t count = 0;
    buffer sample = write_sample(1, NULL);
    sample.bytes[8]++;
    EXPECT_FAILURE(read_sample(&count, sample.bytes, sample.size, &err), FEM_BAD_INPUT, "upgrade");
    free(sample.bytes);
}

static void test_a_reader_seeks_back_after_the_end(void **state)
{
    (void)state;
    fem_error err;
    buffer sample = write_sample(1, NULL);
    fem_reader reader = {.file = fmemopen(sample.bytes, sample.size, "rb"), .name = "memory"};
    fem_chunk chunk = {0};
    bool done = false;
    EXPECT_OK(fem_reader_next(&reader, &chunk, &done, &err));
    uint64_t first = reader.chunk_offset;
    while (!done)
        EXPECT_OK(fem_reader_next(&reader, &chunk, &done, &err));
    EXPECT_OK(fem_reader_seek(&reader, first, &err));
    EXPECT_OK(fem_reader_next(&reader, &chunk, &done, &err));
    EXPECT(!done && chunk.size == 5 && memcmp(chunk.data, "first", 5) == 0);
    fem_chunk_free(&chunk);
    fclose(reader.file);
    free(sample.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_bytes_are_those_of_the_format_page),
        cmocka_unit_test(test_a_cut_at_any_byte_yields_the_whole_chunks_and_fails),
        cmocka_unit_test(test_any_flipped_bit_is_found),
        cmocka_unit_test(test_streams_concatenate_only_when_each_is_whole),
        cmocka_unit_test(test_an_error_chunk_names_the_first_cause),
        cmocka_unit_test(test_a_false_size_claims_no_memory),
        cmocka_unit_test(test_a_newer_stream_asks_for_an_upgrade),
        cmocka_unit_test(test_a_reader_seeks_back_after_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
