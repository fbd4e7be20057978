#include "fixture.h"

#include "common/testing.h"

typedef struct {
    const uint8_t *at;
    bool big_endian;
    double error;
} cache_reader;

static uint32_t next_word(cache_reader *r)
{
    uint32_t word = 0;
    for (int i = 0; i < 4; i++)
        word |= (uint32_t)*r->at++ << 8 * (r->big_endian ? 3 - i : i);
    return word;
}

static float next_float(cache_reader *r)
{
    uint32_t word = next_word(r);
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static void compare(void *context, size_t frame, size_t body, const fem_body_state *body_state,
                    const fem_render_mesh *render_mesh)
{
    (void)frame, (void)body;
    cache_reader *r = context;
    for (size_t v = 0; v < render_mesh->surface.vertex_count; v++) {
        fem_vec3 point;
        for (int i = 0; i < 3; i++)
            point.at[i] = next_float(r);
        /* The ball is symmetric, so it waits at its own position. */
        fem_vec3 expected =
            body_state->present ? render_mesh->positions[v] : body_state->poses->translation;
        r->error = fem_max(r->error, fem_distance(point, expected));
    }
}

enum { FRAMES = 9, POINTS = 2 * (13 * 7 * 7 - 11 * 5 * 5) + 6 };
static const test_script SCRIPT = {FRAMES, .bend = 1, .split_frame = 4, .ball_frame = 2};

static void check_points(FILE *recording, test_export *cache, cache_reader *r)
{
    test_replay(recording, compare, r);
    EXPECT(r->at == (const uint8_t *)cache->bytes.items + cache->bytes.count);
    EXPECT(r->error <= cache->error && cache->error < 2e-7);
    free(cache->bytes.items);
    fclose(recording);
}

static void pc2_is_little_endian_with_its_header(void **state)
{
    (void)state;
    FILE *recording = test_record(&SCRIPT);
    test_export cache = test_run_export(recording, "pc2", (job_settings){0});
    EXPECT(memcmp(cache.bytes.items, "POINTCACHE2", 12) == 0);
    cache_reader r = {.at = (const uint8_t *)cache.bytes.items + 12};
    EXPECT(next_word(&r) == 1);
    EXPECT(next_word(&r) == POINTS);
    EXPECT(next_float(&r) == 0);
    EXPECT(next_float(&r) == 1);
    EXPECT(next_word(&r) == FRAMES);
    check_points(recording, &cache, &r);
}

static void mdd_is_big_endian_with_its_times(void **state)
{
    (void)state;
    FILE *recording = test_record(&SCRIPT);
    test_export cache = test_run_export(recording, "mdd", (job_settings){0});
    cache_reader r = {(const uint8_t *)cache.bytes.items, .big_endian = true};
    EXPECT(next_word(&r) == FRAMES);
    EXPECT(next_word(&r) == POINTS);
    for (int f = 0; f < FRAMES; f++)
        EXPECT(next_float(&r) == (float)(f / 30.0));
    check_points(recording, &cache, &r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pc2_is_little_endian_with_its_header),
        cmocka_unit_test(mdd_is_big_endian_with_its_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
