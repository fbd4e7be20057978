/* Patches: what is stored once, or not stored again, reads back as it was. */
#include "base/random.h"
#include "body/frame_writer.h"
#include "body/scene.h"
#include "common/testing.h"

static const fem_layout *const FRAME = &fem_frame_layout;

static fem_chunk text_chunk(const char *text)
{
    fem_chunk chunk = {"TEXT", 3, .data = (uint8_t *)text, .size = strlen(text)};
    fem_chunk_seal(&chunk);
    return chunk;
}

static void expect_same(const fem_chunk *a, const fem_chunk *b)
{
    EXPECT(fem_chunk_is(a, b->tag) && a->version == b->version && !a->is_patch);
    EXPECT(a->size == b->size && a->checksum == b->checksum);
    EXPECT(memcmp(a->data, b->data, a->size) == 0);
}

static void test_the_bytes_are_those_of_the_format_page(void **state)
{
    (void)state;
    fem_error err;
    const fem_chunk sources[] = {text_chunk("unused"), text_chunk("a soft body")};
    fem_chunk whole = text_chunk("my body!"), patch = {0}, again = {0};
    fem_patch_plan plan = {0};
    fem_patch_begin(&plan, 5);
    fem_patch_add(&plan, (fem_match){2, 2, 1, 6});
    fem_patch_add(&plan, (fem_match){4, 3, 1, 8});
    fem_patch_encode(&patch, &plan, &whole);
    EXPECT(patch.is_patch && patch.size == 16);
    assert_memory_equal(patch.data, &whole.checksum, 8);
    assert_memory_equal(patch.data + 8, "\2my\1\6\5\1!", 8);
    EXPECT_OK(fem_patch_apply(&again, &patch, sources, 2, 5, &err));
    expect_same(&again, &whole);

    EXPECT_FAILURE(fem_patch_apply(&again, &patch, sources, 2, 4, &err), FEM_BAD_INPUT, "not fit");
    EXPECT_FAILURE(fem_patch_apply(&again, &patch, sources, 1, 5, &err), FEM_BAD_INPUT, "not fit");
    for (size_t size = patch.size, bit = 0; bit < 8 * size; bit++) {
        patch.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        EXPECT(fem_patch_apply(&again, &patch, sources, 2, 99, &err) != FEM_OK ||
               fem_patch_verify(&again, &err) != FEM_OK);
        patch.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    while (patch.size-- > 0)
        EXPECT(fem_patch_apply(&again, &patch, sources, 2, 99, &err) != FEM_OK ||
               fem_patch_verify(&again, &err) != FEM_OK);
    fem_chunk_free(&patch);
    fem_chunk_free(&again);
    free(plan.matches.items);
}

enum { IMAGE_SIZE = 20000 };

/* Its one part has a colour of its own, and an image that all have. */
static fem_body painted_body(uint32_t colour)
{
    uint8_t image[IMAGE_SIZE];
    fem_random random = {1};
    for (size_t i = 0; i < IMAGE_SIZE; i++)
        image[i] = (uint8_t)fem_random_bits(&random);
    fem_body body = fem_body_make("painted", FEM_SURFACE, 0, 0);
    fem_chunk part = {"PART", .version = 1};
    fem_record_append(&part, "colour", FEM_U32, sizeof colour, &colour, 1);
    fem_record_append(&part, "image", FEM_U8, 1, image, IMAGE_SIZE);
    fem_chunk_seal(&part);
    FEM_PUSH(body.chunks, part);
    return body;
}

static void test_equal_parts_and_fields_are_stored_once_in_each_stream(void **state)
{
    (void)state;
    const size_t count = 12, colours = 3;
    fem_error err;
    fem_scene scene = {0}, joined = {0};
    for (size_t b = 0; b < count; b++)
        FEM_PUSH(scene.bodies, painted_body((uint32_t)(b % colours)));
    FILE *file = tmpfile();
    for (long stream = 1; stream <= 2; stream++) {
        fem_writer writer = {.file = file, .name = "a file"};
        EXPECT_OK(fem_scene_write(&scene, &writer, &err));
        EXPECT_OK(fem_writer_end(&writer, &err));
        EXPECT(ftell(file) > stream * IMAGE_SIZE && ftell(file) < stream * IMAGE_SIZE * 5 / 4);
    }
    rewind(file);
    EXPECT_OK(fem_scene_read(&joined, &(fem_reader){.file = file, .name = "a file"}, &err));
    EXPECT(joined.bodies.count == 2 * count);
    for (size_t b = 0; b < 2 * count; b++) {
        const fem_body *body = &joined.bodies.items[b], *first = &joined.bodies.items[b % colours];
        expect_same(&body->chunks.items[1], &scene.bodies.items[b % count].chunks.items[1]);
        EXPECT(body->chunks.items[1].data == first->chunks.items[1].data);
        EXPECT((fem_body_asset_key(body) == fem_body_asset_key(joined.bodies.items)) ==
               (b % colours == 0));
    }
    /* A part outlives the body that it was read with. */
    fem_body_free(&joined.bodies.items[0]);
    expect_same(&joined.bodies.items[colours].chunks.items[1],
                &scene.bodies.items->chunks.items[1]);
    fem_scene_free(&joined);
    fem_scene_free(&scene);
    fclose(file);
}

enum { NODES = 3000, CONTACTS = 500 };

typedef struct {
    float nodes[NODES][3], forces[CONTACTS][3];
    fem_vec3 points[CONTACTS];
    fem_frame frame;
    fem_random random;
    fem_frame_writer frames;
    fem_chunk read, whole, before;
    FILE *file;
    size_t number;
} recording;

static void shake(recording *f, size_t first, size_t count)
{
    for (size_t i = 3 * first; i < 3 * (first + count); i++)
        f->nodes[i / 3][i % 3] = (float)fem_random_bits(&f->random);
}

static recording *open_recording(void)
{
    recording *f = FEM_NEW(recording, 1);
    shake(f, 0, NODES);
    for (size_t i = 0; i < CONTACTS; i++) {
        f->points[i] = fem_from_floats(f->nodes[i]);
        fem_to_floats(f->forces[i], fem_from_floats(f->nodes[NODES - 1 - i]));
    }
    f->frame = (fem_frame){.node_count = NODES,
                           .displacements = f->nodes,
                           .contact_count = CONTACTS,
                           .contact_points = f->points,
                           .contact_forces = f->forces};
    f->file = tmpfile();
    return f;
}

static void close_recording(recording *f)
{
    fem_frame_writer_free(&f->frames);
    fem_chunk_free(&f->read);
    fem_chunk_free(&f->whole);
    fem_chunk_free(&f->before);
    fclose(f->file);
    free(f);
}

/* Writes the next frame, reads it back, and returns its size as stored. */
static size_t store_frame(recording *f)
{
    fem_error err;
    bool done = false;
    f->frame.time = (double)f->number / 60;
    fem_frame_encode(&f->frames, &f->frame);
    rewind(f->file);
    EXPECT_OK(fem_frame_put(&f->frames, f->number++, &(fem_writer){.file = f->file}, &err));
    rewind(f->file);
    EXPECT_OK(fem_reader_next(&(fem_reader){.file = f->file}, &f->read, &done, &err));
    if (f->read.is_patch)
        EXPECT_OK(fem_patch_apply(&f->whole, &f->read, &f->before, 1, f->before.size, &err));
    fem_record_encode(&f->before, FRAME, &f->frame);
    expect_same(f->read.is_patch ? &f->whole : &f->read, &f->before);
    return f->read.size;
}

static void test_a_frame_stores_only_the_rows_that_have_changed(void **state)
{
    (void)state;
    recording *f = open_recording();
    size_t whole = store_frame(f);
    EXPECT(store_frame(f) < 40);
    shake(f, 1000, 10);
    EXPECT(store_frame(f) < 10 * sizeof f->nodes[0] + 40);

    /* The first contacts go, and then one comes while the last goes. */
    f->frame.contact_points += 3;
    f->frame.contact_forces += 3;
    f->frame.contact_count -= 3;
    EXPECT(store_frame(f) < 130);
    f->frame.contact_points--;
    f->frame.contact_forces--;
    EXPECT(store_frame(f) < 130);

    /* A crack adds nodes in the middle. */
    f->frame.node_count -= 5;
    store_frame(f);
    memmove(f->nodes + 105, f->nodes + 100, (NODES - 105) * sizeof f->nodes[0]);
    shake(f, 100, 5);
    f->frame.node_count += 5;
    EXPECT(store_frame(f) < 5 * sizeof f->nodes[0] + 80);

    f->frame.contact_count = 0;
    store_frame(f);
    shake(f, 0, NODES);
    EXPECT(store_frame(f) < whole && !f->read.is_patch);
    close_recording(f);
}

static void test_key_frames_bound_a_seek_and_add_little(void **state)
{
    (void)state;
    const size_t moving[] = {0, 10, 300, 2000};
    for (size_t m = 0; m < FEM_COUNT(moving); m++) {
        recording *f = open_recording();
        size_t whole = store_frame(f), since_key = 0, keys = 0, patches = 0;
        for (int i = 0; i < 1024; i++) {
            shake(f, fem_random_bits(&f->random) % (NODES - moving[m]), moving[m]);
            size_t size = store_frame(f);
            since_key = f->read.is_patch ? since_key + size : 0;
            *(f->read.is_patch ? &patches : &keys) += size;
            EXPECT(since_key < 33 * whole);
        }
        EXPECT(keys >= 2 * whole && keys <= FEM_MAX(2 * whole, patches / 12));
        close_recording(f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_bytes_are_those_of_the_format_page),
        cmocka_unit_test(test_equal_parts_and_fields_are_stored_once_in_each_stream),
        cmocka_unit_test(test_a_frame_stores_only_the_rows_that_have_changed),
        cmocka_unit_test(test_key_frames_bound_a_seek_and_add_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
