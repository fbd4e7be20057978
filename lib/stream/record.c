#include "stream/record.h"

#include "base/memory.h"

#include <assert.h>
#include <string.h>

typedef struct {
    char name[16];
    uint32_t type, width;
    uint64_t row_count;
} field_header;

static const size_t TYPE_SIZE[] = {
    [FEM_U8] = 1, [FEM_U32] = 4, [FEM_U64] = 8, [FEM_F32] = 4, [FEM_F64] = 8};

static size_t padded(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

void fem_record_append(fem_chunk *chunk, const char *name, fem_type type, size_t row_size,
                       const void *rows, size_t row_count)
{
    field_header head = {
        .type = type, .width = (uint32_t)(row_size / TYPE_SIZE[type]), .row_count = row_count};
    assert(strlen(name) <= sizeof head.name && row_size % TYPE_SIZE[type] == 0);
    memcpy(head.name, name, strlen(name));
    size_t size = row_size * row_count, end = chunk->size + sizeof head + padded(size);
    fem_chunk_reserve(chunk, end);
    memset(chunk->data + end - 8, 0, 8);
    memcpy(chunk->data + chunk->size, &head, sizeof head);
    if (size > 0)
        memcpy(chunk->data + chunk->size + sizeof head, rows, size);
    chunk->size = end;
}

/* Finds the rows of a field in a struct, and returns how many there are. */
static size_t find_rows(const void **rows, const void *record, const fem_field *field)
{
    size_t count = 0;
    *rows = (const char *)record + field->offset;
    if (field->kind == FEM_FIELD_VALUE)
        return 1;
    memcpy(rows, (const char *)record + field->offset, sizeof *rows);
    if (*rows && field->kind == FEM_FIELD_TEXT)
        count = strlen(*rows) + 1;
    else if (*rows)
        memcpy(&count, (const char *)record + field->count_offset, sizeof count);
    return count;
}

void fem_record_encode(fem_chunk *chunk, const fem_layout *layout, const void *record)
{
    memcpy(chunk->tag, layout->tag, sizeof chunk->tag);
    chunk->version = layout->version;
    chunk->is_patch = false;
    chunk->size = 0;
    for (size_t f = 0; f < layout->field_count; f++) {
        const fem_field *field = &layout->fields[f];
        const void *rows = NULL;
        size_t count = find_rows(&rows, record, field);
        if (count > 0)
            fem_record_append(chunk, field->name, field->type, field->row_size, rows, count);
    }
    fem_chunk_seal(chunk);
}

/* Adding 1 to an exponent whose bits are all set carries into the sign's place. */
static bool all_finite(const uint8_t *data, size_t size, fem_type type)
{
    typedef uint64_t words __attribute__((vector_size(16)));
    if (type != FEM_F32 && type != FEM_F64)
        return true;
    const uint64_t exponents = type == FEM_F32 ? 0x7f8000007f800000 : 0x7ff0000000000000,
                   ones = type == FEM_F32 ? 0x0080000000800000 : 0x0010000000000000;
    words block[4], carries = {0};
    size_t at = 0;
    for (; at + sizeof block <= size; at += sizeof block) {
#pragma GCC unroll 4
        for (size_t i = 0; i < FEM_COUNT(block); i++) {
            memcpy(&block[i], data + at + i * sizeof *block, sizeof *block);
            carries |= (block[i] & exponents) + ones;
        }
    }
    for (uint64_t word = 0; at < size; at += TYPE_SIZE[type]) {
        memcpy(&word, data + at, TYPE_SIZE[type]);
        carries[0] |= (word & exponents) + ones;
    }
    return ((carries[0] | carries[1]) & (exponents + ones)) == 0;
}

bool fem_record_is_finite(const fem_layout *layout, const void *record)
{
    bool finite = true;
    for (size_t f = 0; f < layout->field_count && finite; f++) {
        const fem_field *field = &layout->fields[f];
        const void *rows = NULL;
        size_t count = find_rows(&rows, record, field);
        finite = count == 0 || all_finite(rows, count * field->row_size, field->type);
    }
    return finite;
}

/* Returns what is wrong with the field, or NULL. */
static const char *bind_field(char *record, const fem_field *field, const fem_stored_field *stored,
                              const uint8_t *rows)
{
    size_t count = stored->row_count, known = 0;
    if (stored->type != field->type || stored->row_size != field->row_size)
        return "has the wrong type";
    if (!all_finite(rows, stored->size, field->type))
        return "holds a number that is not finite";
    if (field->kind == FEM_FIELD_VALUE) {
        if (count != 1)
            return "should have one row";
        memcpy(record + field->offset, rows, field->row_size);
        return NULL;
    }
    if (count == 0)
        return NULL;
    if (field->kind == FEM_FIELD_TEXT) {
        if (rows[count - 1] != '\0')
            return "is text with no terminator";
    } else {
        memcpy(&known, record + field->count_offset, sizeof known);
        if (known != 0 && known != count)
            return "differs in length from its companions";
        memcpy(record + field->count_offset, &count, sizeof count);
    }
    memcpy(record + field->offset, &rows, sizeof rows);
    return NULL;
}

static fem_status malformed(const fem_layout *layout, const char *field, const char *fault,
                            fem_error *err)
{
    return fem_fail(err, FEM_BAD_INPUT, "malformed %s chunk: field '%.16s' %s", layout->tag, field,
                    fault);
}

static fem_status settle_missing(char *record, const fem_layout *layout, fem_error *err)
{
    static const void *const empty = "";
    for (size_t f = 0; f < layout->field_count; f++) {
        const fem_field *field = &layout->fields[f];
        const void *rows = NULL;
        size_t count = 0;
        if (field->kind != FEM_FIELD_TEXT && field->kind != FEM_FIELD_ARRAY)
            continue;
        memcpy(&rows, record + field->offset, sizeof rows);
        if (rows)
            continue;
        if (field->kind == FEM_FIELD_TEXT)
            memcpy(record + field->offset, &empty, sizeof empty);
        else
            memcpy(&count, record + field->count_offset, sizeof count);
        if (count > 0)
            return malformed(layout, field->name, "is missing", err);
    }
    return FEM_OK;
}

/* Returns what is wrong with the field that follows `field`, or NULL. */
static const char *read_field(const fem_chunk *chunk, fem_stored_field *field)
{
    field_header head;
    *field = (fem_stored_field){.start = field->end, .offset = field->end + sizeof head};
    if (chunk->size % 8 != 0 || field->offset > chunk->size)
        return "is cut short";
    memcpy(&head, chunk->data + field->start, sizeof head);
    memcpy(field->name, head.name, sizeof head.name);
    if (head.type < FEM_U8 || head.type > FEM_F64 || head.width == 0)
        return "has no known type";
    field->type = (fem_type)head.type;
    field->row_size = head.width * TYPE_SIZE[head.type];
    if (head.row_count > (chunk->size - field->offset) / field->row_size ||
        head.row_count >= FEM_NONE)
        return "runs past the end of the chunk";
    field->row_count = head.row_count;
    field->size = field->row_count * field->row_size;
    field->end = field->offset + padded(field->size);
    return NULL;
}

bool fem_record_next(const fem_chunk *chunk, fem_stored_field *field)
{
    return !read_field(chunk, field);
}

fem_status fem_record_decode(void *record, const fem_layout *layout, const fem_chunk *chunk,
                             fem_error *err)
{
    memset(record, 0, layout->size);
    if (chunk->version > layout->version)
        return fem_fail(err, FEM_BAD_INPUT,
                        "the %s chunk has version %u, and this program reads up to %u: upgrade "
                        "fempipe",
                        layout->tag, chunk->version, layout->version);
    if (chunk->is_patch)
        return fem_fail(err, FEM_BAD_INPUT, "malformed %s chunk: it may not be a patch",
                        layout->tag);
    for (fem_stored_field stored = {0}; stored.end < chunk->size;) {
        const char *fault = read_field(chunk, &stored);
        for (size_t f = 0; f < layout->field_count && !fault; f++)
            if (stored.name[0] == layout->fields[f].name[0] &&
                strcmp(stored.name, layout->fields[f].name) == 0)
                fault =
                    bind_field(record, &layout->fields[f], &stored, chunk->data + stored.offset);
        if (fault)
            return malformed(layout, stored.name, fault, err);
    }
    return settle_missing(record, layout, err);
}

fem_status fem_record_write(fem_writer *writer, const fem_layout *layout, const void *record,
                            fem_error *err)
{
    fem_chunk chunk = {0};
    fem_record_encode(&chunk, layout, record);
    fem_status status = fem_writer_put(writer, &chunk, err);
    fem_chunk_free(&chunk);
    return status;
}

fem_status fem_check_indices(const char *what, const void *indices, size_t count, size_t limit,
                             bool none_allowed, fem_error *err)
{
    const uint32_t *index = indices;
    for (size_t i = 0; index && i < count; i++)
        if (index[i] >= limit && !(none_allowed && index[i] == FEM_NONE))
            return fem_fail(err, FEM_BAD_INPUT, "%s: entry %zu is %u, expected below %zu", what, i,
                            index[i], limit);
    return FEM_OK;
}

fem_status fem_check_count(const char *what, size_t count, size_t expected, fem_error *err)
{
    if (count != expected)
        return fem_fail(err, FEM_BAD_INPUT, "%s: found %zu, expected %zu", what, count, expected);
    return FEM_OK;
}
