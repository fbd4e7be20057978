#include "body/body.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    const char *name;
    uint32_t kind, node_count, element_count;
} body_header;

static const fem_field HEADER_FIELDS[] = {
    FEM_TEXT(body_header, "name", name),
    FEM_VALUE(body_header, "kind", kind, FEM_U32),
    FEM_VALUE(body_header, "node_count", node_count, FEM_U32),
    FEM_VALUE(body_header, "element_count", element_count, FEM_U32),
};
static const fem_layout HEADER = FEM_LAYOUT("BODY", 1, body_header, HEADER_FIELDS);

/* The field that every derived chunk carries. */
typedef struct {
    size_t count;
    uint64_t (*sources)[2]; /* a tag, and that chunk's checksum, or 0 if the body had none */
} provenance;

static const fem_field SOURCE_FIELDS[] = {
    FEM_ARRAY(provenance, "sources", sources, FEM_U64, count)};

static fem_chunk *find_chunk(const fem_body *body, const char *tag)
{
    for (size_t i = 0; i < body->chunks.count; i++)
        if (fem_chunk_is(&body->chunks.items[i], tag))
            return &body->chunks.items[i];
    return NULL;
}

static uint64_t checksum_of(const fem_body *body, const char *tag)
{
    const fem_chunk *chunk = find_chunk(body, tag);
    return chunk ? chunk->checksum : 0;
}

void fem_body_rename(fem_body *body, const char *name)
{
    char *copy = fem_format("%s", name);
    fem_free(body->name);
    body->name = copy;
    body_header head = {copy, body->kind, (uint32_t)body->node_count,
                        (uint32_t)body->element_count};
    fem_record_encode(&body->chunks.items[0], &HEADER, &head);
}

fem_body fem_body_make(const char *name, fem_body_kind kind, size_t node_count,
                       size_t element_count)
{
    fem_body body = {.kind = kind, .node_count = node_count, .element_count = element_count};
    FEM_PUSH(body.chunks, (fem_chunk){0});
    fem_body_rename(&body, name);
    return body;
}

fem_status fem_body_open(fem_body *body, fem_chunk *chunk, fem_error *err)
{
    body_header head;
    FEM_TRY(fem_record_decode(&head, &HEADER, chunk, err));
    if (head.kind > FEM_RIGID)
        return fem_fail(err, FEM_BAD_INPUT, "body '%s' is of an unknown kind (%u): upgrade fempipe",
                        head.name, head.kind);
    if (head.kind == FEM_RIGID && (head.node_count > 0 || head.element_count > 0))
        return fem_fail(err, FEM_BAD_INPUT, "body '%s' is rigid, yet claims nodes", head.name);
    *body = (fem_body){fem_format("%s", head.name), (fem_body_kind)head.kind,
                       .node_count = head.node_count, .element_count = head.element_count};
    FEM_PUSH(body->chunks, *chunk);
    *chunk = (fem_chunk){0};
    return FEM_OK;
}

void fem_body_free(fem_body *body)
{
    for (size_t i = 0; i < body->chunks.count; i++)
        fem_chunk_free(&body->chunks.items[i]);
    fem_free(body->chunks.items);
    fem_free(body->name);
    *body = (fem_body){0};
}

fem_body fem_body_copy(const fem_body *body)
{
    fem_body copy = *body;
    copy.name = fem_format("%s", body->name);
    copy.chunks = (fem_chunks){0};
    for (size_t i = 0; i < body->chunks.count; i++)
        FEM_PUSH(copy.chunks, fem_chunk_copy(&body->chunks.items[i]));
    return copy;
}

uint64_t fem_body_asset_key(const fem_body *body)
{
    uint64_t words[3] = {body->kind, body->node_count, body->element_count};
    for (size_t i = 1; i < body->chunks.count; i++) {
        const fem_chunk *part = &body->chunks.items[i];
        if (fem_chunk_is(part, "PLAC"))
            continue;
        words[0] = fem_checksum(words, sizeof words);
        words[1] = part->checksum;
        words[2] = (uint64_t)part->version << 32;
        memcpy(&words[2], part->tag, 4);
    }
    return fem_checksum(words, sizeof words);
}

const fem_chunk *fem_body_part(const fem_body *body, const fem_chunk_type *type)
{
    return find_chunk(body, type->layout.tag);
}

bool fem_body_has(const fem_body *body, const fem_chunk_type *type)
{
    return fem_body_part(body, type) != NULL;
}

static fem_status check_sources(const fem_body *body, const fem_chunk_type *type,
                                const fem_chunk *chunk, fem_error *err)
{
    provenance list;
    fem_layout layout = FEM_LAYOUT("", type->layout.version, provenance, SOURCE_FIELDS);
    memcpy(layout.tag, type->layout.tag, sizeof layout.tag);
    FEM_TRY(fem_record_decode(&list, &layout, chunk, err));
    for (size_t i = 0; i < list.count; i++) {
        char tag[5] = {0};
        memcpy(tag, &list.sources[i][0], 4);
        if (checksum_of(body, tag) != list.sources[i][1])
            return fem_fail(err, FEM_BAD_INPUT,
                            "stale %s, made before the %s chunk changed: pipe it through %s again",
                            type->noun, tag, type->producer);
    }
    return FEM_OK;
}

fem_status fem_body_get(const fem_body *body, const fem_chunk_type *type, void *view,
                        fem_error *err)
{
    const fem_chunk *chunk = find_chunk(body, type->layout.tag);
    if (!chunk)
        return fem_fail(err, FEM_BAD_INPUT, "no %s in this stream: pipe it through %s (body '%s')",
                        type->noun, type->producer, body->name);
    fem_status status = fem_record_decode(view, &type->layout, chunk, err);
    if (status == FEM_OK)
        status = check_sources(body, type, chunk, err);
    if (status == FEM_OK)
        status = type->check(view, body, err);
    return status == FEM_OK ? status : fem_fail_within(err, status, "body '%s'", body->name);
}

void fem_body_put(fem_body *body, const fem_chunk_type *type, const void *record)
{
    fem_chunk chunk = {0};
    fem_layout layout = type->layout;
    if (type->version_of)
        layout.version = type->version_of(record);
    fem_record_encode(&chunk, &layout, record);
    uint64_t sources[FEM_MAX_SOURCES][2] = {{0}};
    size_t count = 0;
    for (; count < FEM_MAX_SOURCES && type->sources[count]; count++) {
        memcpy(&sources[count][0], type->sources[count], 4);
        sources[count][1] = checksum_of(body, type->sources[count]);
    }
    if (count > 0) {
        fem_record_append(&chunk, "sources", FEM_U64, sizeof sources[0], sources, count);
        fem_chunk_seal(&chunk);
    }
    fem_body_drop(body, type);
    FEM_PUSH(body->chunks, chunk);
}

void fem_body_drop(fem_body *body, const fem_chunk_type *type)
{
    size_t kept = 0;
    for (size_t i = 0; i < body->chunks.count; i++)
        if (fem_chunk_is(&body->chunks.items[i], type->layout.tag))
            fem_chunk_free(&body->chunks.items[i]);
        else
            body->chunks.items[kept++] = body->chunks.items[i];
    body->chunks.count = kept;
}
