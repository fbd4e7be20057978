#include "body/shared_parts.h"

#include <string.h>

/* A field is looked for from this many bytes on, and a patch must save this share of its part. */
enum { LARGE_FIELD = 256, LEAST_SAVING = 16 };

static bool same_bytes(const uint8_t *a, const uint8_t *b, size_t size)
{
    return a == b || size == 0 || memcmp(a, b, size) == 0;
}

fem_status fem_part_take(fem_part_reader *reader, fem_chunk *part, fem_chunk *chunk, size_t stream,
                         fem_error *err)
{
    if (stream != reader->stream) {
        reader->stream = stream;
        reader->first = reader->parts.count;
        reader->stored = 0;
    }
    FEM_RESERVE(reader->parts, reader->parts.count + 1);
    fem_chunk expanded = {0}, *whole = chunk->is_patch ? &expanded : chunk;
    fem_status status = FEM_OK;
    if (chunk->is_patch)
        status = fem_patch_apply(whole, chunk, reader->parts.items + reader->first,
                                 reader->parts.count - reader->first, reader->stored, err);
    if (chunk->is_patch && status == FEM_OK)
        status = fem_patch_verify(whole, err);
    if (status == FEM_OK) {
        reader->stored += chunk->size;
        uint32_t *known = fem_map_at(&reader->by_checksum, whole->checksum);
        const fem_chunk *equal = *known == FEM_NONE ? NULL : &reader->parts.items[*known];
        if (equal && equal->size == whole->size &&
            same_bytes(equal->data, whole->data, whole->size)) {
            *part = fem_chunk_copy(equal);
            memcpy(part->tag, whole->tag, sizeof part->tag);
            part->version = whole->version;
        } else {
            *known = (uint32_t)reader->parts.count;
            *part = *whole;
            *whole = (fem_chunk){0};
            fem_chunk_share(part);
        }
        FEM_PUSH(reader->parts, fem_chunk_copy(part));
    }
    fem_chunk_free(&expanded);
    return status;
}

void fem_part_reader_free(fem_part_reader *reader)
{
    for (size_t i = 0; i < reader->parts.count; i++)
        fem_chunk_free(&reader->parts.items[i]);
    fem_free(reader->parts.items);
    fem_map_free(&reader->by_checksum);
}

/* Adds these bytes of the last part to the plan if an earlier part has them, or else notes them. */
static bool find_bytes(fem_part_writer *parts, size_t at, size_t size, uint64_t checksum)
{
    size_t last = parts->parts.count - 1;
    uint32_t *place = fem_map_at(&parts->by_checksum, checksum);
    if (*place == FEM_NONE) {
        *place = (uint32_t)parts->known.count;
        FEM_PUSH(parts->known, (fem_match){.size = size, .source = last, .offset = at});
        return false;
    }
    fem_match match = parts->known.items[*place];
    match.at = at;
    bool found = match.source < last && match.size == size &&
                 same_bytes(parts->parts.items[match.source]->data + match.offset,
                            parts->parts.items[last]->data + at, size);
    if (found)
        fem_patch_add(&parts->plan, match);
    return found;
}

fem_status fem_part_put(fem_part_writer *parts, const fem_chunk *part, fem_writer *writer,
                        fem_error *err)
{
    FEM_PUSH(parts->parts, part);
    fem_patch_begin(&parts->plan, parts->stored);
    if (part->size > 0 && !find_bytes(parts, 0, part->size, part->checksum))
        for (fem_stored_field field = {0}; fem_record_next(part, &field);)
            if (field.size >= LARGE_FIELD)
                find_bytes(parts, field.offset, field.size,
                           fem_checksum(part->data + field.offset, field.size));
    if (fem_patch_estimate(&parts->plan, part->size) + part->size / LEAST_SAVING < part->size) {
        fem_patch_encode(&parts->patch, &parts->plan, part);
        part = &parts->patch;
    }
    parts->stored += part->size;
    return fem_writer_put(writer, part, err);
}

void fem_part_writer_free(fem_part_writer *parts)
{
    fem_free(parts->parts.items);
    fem_free(parts->known.items);
    fem_map_free(&parts->by_checksum);
    fem_free(parts->plan.matches.items);
    fem_chunk_free(&parts->patch);
}
