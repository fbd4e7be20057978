/* A chunk's payload as named, typed arrays, tied to the members of a struct by a table.
 *
 * Readers skip fields they do not know and read a missing optional one as zero, so a chunk gains
 * a field without a new version. */
#ifndef FEM_STREAM_RECORD_H
#define FEM_STREAM_RECORD_H

#include "stream/chunk.h"

#include <stddef.h>

typedef enum { FEM_U8 = 1, FEM_U32, FEM_U64, FEM_F32, FEM_F64 } fem_type;

typedef enum {
    FEM_FIELD_VALUE,    /* one row, held in the struct itself; zero when missing */
    FEM_FIELD_ARRAY,    /* a pointer to rows, whose number is a size_t member */
    FEM_FIELD_OPTIONAL, /* the same, but NULL when missing */
    FEM_FIELD_TEXT,     /* a const char *; "" when missing */
} fem_field_kind;

typedef struct {
    const char *name; /* at most 16 bytes */
    fem_field_kind kind;
    fem_type type;
    size_t row_size; /* bytes: a whole number of `type` */
    size_t offset, count_offset;
} fem_field;

/* Arrays that name the same `count` member must have equally many rows. */
#define FEM_VALUE(record, name, member, type)                                                      \
    {                                                                                              \
        name, FEM_FIELD_VALUE, type, sizeof(((record *)0)->member), offsetof(record, member), 0    \
    }
#define FEM_ROWS(kind, record, name, member, type, count)                                          \
    {                                                                                              \
        name, kind, type, sizeof(*((record *)0)->member), offsetof(record, member),                \
            offsetof(record, count)                                                                \
    }
#define FEM_ARRAY(...) FEM_ROWS(FEM_FIELD_ARRAY, __VA_ARGS__)
#define FEM_OPTIONAL(...) FEM_ROWS(FEM_FIELD_OPTIONAL, __VA_ARGS__)
#define FEM_TEXT(record, name, member)                                                             \
    {                                                                                              \
        name, FEM_FIELD_TEXT, FEM_U8, 1, offsetof(record, member), 0                               \
    }

typedef struct {
    char tag[5];
    uint32_t version;
    size_t size; /* of the struct */
    const fem_field *fields;
    size_t field_count;
} fem_layout;

#define FEM_LAYOUT(tag, version, record, fields)                                                   \
    {                                                                                              \
        tag, version, sizeof(record), fields, sizeof(fields) / sizeof((fields)[0])                 \
    }

/* Fills and seals `chunk`, reusing its buffer, which `record` must not point into. */
void fem_record_encode(fem_chunk *chunk, const fem_layout *layout, const void *record);

/* Readers refuse a record with a number that is not. */
bool fem_record_is_finite(const fem_layout *layout, const void *record);

/* Fills `record` with a view: its pointers lead into the chunk, last as long as it does, and are
 * not to be written through. Every real number in it is finite. */
fem_status fem_record_decode(void *record, const fem_layout *layout, const fem_chunk *chunk,
                             fem_error *err);

fem_status fem_record_write(fem_writer *writer, const fem_layout *layout, const void *record,
                            fem_error *err);

/* Adds one more field to an encoded chunk, which then needs sealing again. */
void fem_record_append(fem_chunk *chunk, const char *name, fem_type type, size_t row_size,
                       const void *rows, size_t row_count);

/* A field as it lies in a payload. Offsets and sizes are in bytes. */
typedef struct {
    char name[17];
    fem_type type;
    size_t row_size, row_count;
    size_t start, end;   /* with its header and its padding */
    size_t offset, size; /* of its rows */
} fem_stored_field;

/* Moves on to the next field; start with {0}. Returns false at the end, or where the payload is no
 * record. */
bool fem_record_next(const fem_chunk *chunk, fem_stored_field *field);

/* Fails unless each index is below `limit`, or is FEM_NONE where `none_allowed`. */
fem_status fem_check_indices(const char *what, const void *indices, size_t count, size_t limit,
                             bool none_allowed, fem_error *err);

/* Fails unless a field has as many rows as it should. */
fem_status fem_check_count(const char *what, size_t count, size_t expected, fem_error *err);

#endif
