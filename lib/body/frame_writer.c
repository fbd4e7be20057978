#include "body/frame_writer.h"

#include "base/map.h"

#include <string.h>

/* A key frame is stored whole, and a reader who seeks starts from one. They come at multiples of a
 * power of two: about as often as the patches add up to KEY_SPACING whole frames. So they add
 * little to the size, and a seek reads no more than twice that many frames' worth. */
enum { KEY_SPACING = 16, MAX_KEY_PERIOD = 512 };

/* Rows are compared at intervals of PROBE_BYTES, and a match is then followed both ways. */
enum { PROBE_BYTES = 96, LEAST_MATCH = 16, ANCHOR_ROWS = 8 };
enum { LEAST_SAVING = 16 }; /* a patch saves at least this share of its frame */

/* One field, in this frame and in the one before. */
typedef struct {
    const uint8_t *rows, *old_rows;
    fem_stored_field field, old_field;
    fem_map anchors; /* every ANCHOR_ROWS-th old row, by its key */
} field_pair;

static uint64_t row_key(const uint8_t *row, size_t size)
{
    uint32_t first = 0, last = 0;
    memcpy(&first, row, sizeof first);
    memcpy(&last, row + size - sizeof last, sizeof last);
    return fem_pair_key(first, last);
}

static bool rows_match(const field_pair *pair, size_t row, size_t old_row)
{
    size_t size = pair->field.row_size;
    const uint8_t *a = pair->rows + row * size;
    return old_row < pair->old_field.row_count &&
           row_key(a, size) == row_key(pair->old_rows + old_row * size, size) &&
           memcmp(a, pair->old_rows + old_row * size, size) == 0;
}

static size_t count_matching(const field_pair *pair, size_t row, size_t old_row)
{
    enum { BLOCK = 64 };
    size_t size = pair->field.row_size, count = 0;
    size_t most = FEM_MIN(pair->field.row_count - row, pair->old_field.row_count - old_row);
    while (count + BLOCK <= most &&
           memcmp(pair->rows + (row + count) * size, pair->old_rows + (old_row + count) * size,
                  BLOCK * size) == 0)
        count += BLOCK;
    while (count < most && rows_match(pair, row + count, old_row + count))
        count++;
    return count;
}

/* Contacts and yielded tets come and go, and a split adds nodes: the rows after those move. */
static bool rows_shift(const field_pair *pair)
{
    return pair->field.row_count != pair->old_field.row_count ||
           strncmp(pair->field.name, "contact", strlen("contact")) == 0;
}

static void match_rows(fem_patch_plan *plan, field_pair *pair)
{
    size_t size = pair->field.row_size, stride = FEM_MAX(PROBE_BYTES / size, 1);
    if (rows_shift(pair)) {
        stride = 1;
        for (size_t old = 0; old < pair->old_field.row_count; old += ANCHOR_ROWS)
            *fem_map_at(&pair->anchors, row_key(pair->old_rows + old * size, size)) = (uint32_t)old;
    }
    /* The ends of the last match. */
    for (size_t row = 0, end = 0, old_end = 0; row < pair->field.row_count;) {
        size_t old = old_end + (row - end), before = 0;
        if (!rows_match(pair, row, old)) {
            old = pair->anchors.count
                      ? fem_map_get(&pair->anchors, row_key(pair->rows + row * size, size))
                      : FEM_NONE;
            if (!rows_match(pair, row, old)) {
                row += stride;
                continue;
            }
        }
        while (before < FEM_MIN(row - end, old) &&
               rows_match(pair, row - before - 1, old - before - 1))
            before++;
        size_t count = count_matching(pair, row, old);
        if ((before + count) * size >= LEAST_MATCH) {
            fem_patch_add(plan, (fem_match){pair->field.offset + (row - before) * size,
                                            (before + count) * size, 0,
                                            pair->old_field.offset + (old - before) * size});
            end = row + count;
            old_end = old + count;
        }
        row += count;
    }
    fem_map_free(&pair->anchors);
}

static bool find_field(fem_stored_field *found, const fem_chunk *chunk,
                       const fem_stored_field *like)
{
    for (*found = (fem_stored_field){0}; fem_record_next(chunk, found);)
        if (strcmp(found->name, like->name) == 0)
            return found->row_size == like->row_size && like->row_size >= sizeof(uint32_t);
    return false;
}

static void plan_patch(fem_patch_plan *plan, const fem_chunk *whole, const fem_chunk *previous)
{
    fem_patch_begin(plan, previous->size);
    for (fem_stored_field field = {0}, old; fem_record_next(whole, &field);) {
        if (!find_field(&old, previous, &field))
            continue;
        size_t span = field.end - field.start;
        bool same_header = field.row_count == old.row_count;
        bool same =
            same_header && memcmp(whole->data + field.start, previous->data + old.start, span) == 0;
        if (same_header)
            fem_patch_add(plan, (fem_match){field.start, same ? span : field.offset - field.start,
                                            0, old.start});
        if (!same)
            match_rows(plan, &(field_pair){whole->data + field.offset, previous->data + old.offset,
                                           field, .old_field = old});
    }
}

static bool is_key_frame(uint64_t number, size_t whole_size, size_t patch_size)
{
    uint64_t period = KEY_SPACING;
    while (period < MAX_KEY_PERIOD && period * patch_size < KEY_SPACING * whole_size)
        period *= 2;
    return number % period == 0 || patch_size + whole_size / LEAST_SAVING >= whole_size;
}

void fem_frame_encode(fem_frame_writer *frames, const fem_frame *frame)
{
    fem_chunk spare = frames->previous;
    frames->previous = frames->whole;
    frames->whole = spare;
    fem_record_encode(&frames->whole, &fem_frame_layout, frame);
}

fem_status fem_frame_put(fem_frame_writer *frames, uint64_t number, fem_writer *writer,
                         fem_error *err)
{
    const fem_chunk *whole = &frames->whole;
    plan_patch(&frames->plan, whole, &frames->previous);
    if (is_key_frame(number, whole->size, fem_patch_estimate(&frames->plan, whole->size)))
        return fem_writer_put(writer, whole, err);
    fem_patch_encode(&frames->patch, &frames->plan, whole);
    return fem_writer_put(writer, &frames->patch, err);
}

void fem_frame_writer_free(fem_frame_writer *frames)
{
    fem_chunk_free(&frames->whole);
    fem_chunk_free(&frames->previous);
    fem_chunk_free(&frames->patch);
    fem_free(frames->plan.matches.items);
}
