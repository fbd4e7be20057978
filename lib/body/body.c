#include "body/body.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    const char *name;
    uint32_t kind, node_count, element_count;
} heading;

static const fem_field HEADING_FIELDS[] = {
    FEM_TEXT(heading, "name", name),
    FEM_VALUE(heading, "kind", kind, FEM_U32),
    FEM_VALUE(heading, "node_count", node_count, FEM_U32),
    FEM_VALUE(heading, "element_count", element_count, FEM_U32),
};
static const fem_layout HEADING = FEM_LAYOUT("BODY", 1, heading, HEADING_FIELDS);

/* The field that every derived part carries. */
typedef struct {
    size_t count;
    uint64_t (*sources)[2]; /* a tag, and that chunk's checksum, or 0 if the body had none */
} lineage;

static const fem_field LINEAGE_FIELDS[] = {FEM_ARRAY(lineage, "sources", sources, FEM_U64, count)};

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
    heading head = {copy, body->kind, (uint32_t)body->node_count, (uint32_t)body->element_count};
    fem_record_encode(&body->chunks.items[0], &HEADING, &head);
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
    heading head;
    FEM_TRY(fem_record_decode(&head, &HEADING, chunk, err));
    if (head.kind > FEM_RIGID)
        return fem_fail(err, FEM_BAD_INPUT, "body '%s' is of an unknown kind (%u): upgrade fempipe",
                        head.name, head.kind);
    if (head.kind == FEM_RIGID && (head.node_count > 0 || head.element_count > 0))
        return fem_fail(err, FEM_BAD_INPUT, "body '%s' is rigid, yet claims nodes", head.name);
    *body = (fem_body){fem_format("%s", head.name),
                       (fem_body_kind)head.kind,
                       head.node_count,
                       head.element_count,
                       {0}};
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

bool fem_body_has(const fem_body *body, const fem_chunk_type *part)
{
    return find_chunk(body, part->layout.tag) != NULL;
}

static fem_status check_sources(const fem_body *body, const fem_chunk_type *part,
                                const fem_chunk *chunk, fem_error *err)
{
    lineage line;
    fem_layout layout = FEM_LAYOUT("", part->layout.version, lineage, LINEAGE_FIELDS);
    memcpy(layout.tag, part->layout.tag, sizeof layout.tag);
    FEM_TRY(fem_record_decode(&line, &layout, chunk, err));
    for (size_t i = 0; i < line.count; i++) {
        char tag[5] = {0};
        memcpy(tag, &line.sources[i][0], 4);
        if (checksum_of(body, tag) != line.sources[i][1])
            return fem_fail(err, FEM_BAD_INPUT,
                            "stale %s, made before the %s chunk changed: pipe it through %s again",
                            part->noun, tag, part->producer);
    }
    return FEM_OK;
}

fem_status fem_body_get(const fem_body *body, const fem_chunk_type *part, void *view,
                        fem_error *err)
{
    const fem_chunk *chunk = find_chunk(body, part->layout.tag);
    if (!chunk)
        return fem_fail(err, FEM_BAD_INPUT, "no %s in this stream: pipe it through %s (body '%s')",
                        part->noun, part->producer, body->name);
    fem_status status = fem_record_decode(view, &part->layout, chunk, err);
    if (status == FEM_OK)
        status = check_sources(body, part, chunk, err);
    if (status == FEM_OK)
        status = part->check(view, body, err);
    return status == FEM_OK ? status : fem_fail_within(err, status, "body '%s'", body->name);
}

void fem_body_put(fem_body *body, const fem_chunk_type *part, const void *record)
{
    fem_chunk chunk = {0};
    fem_record_encode(&chunk, &part->layout, record);
    uint64_t sources[FEM_MAX_SOURCES][2] = {{0}};
    size_t count = 0;
    for (; count < FEM_MAX_SOURCES && part->sources[count]; count++) {
        memcpy(&sources[count][0], part->sources[count], 4);
        sources[count][1] = checksum_of(body, part->sources[count]);
    }
    if (count > 0) {
        fem_record_append(&chunk, "sources", FEM_U64, sizeof sources[0], sources, count);
        fem_chunk_seal(&chunk);
    }
    fem_body_drop(body, part);
    FEM_PUSH(body->chunks, chunk);
}

void fem_body_drop(fem_body *body, const fem_chunk_type *part)
{
    size_t kept = 0;
    for (size_t i = 0; i < body->chunks.count; i++)
        if (fem_chunk_is(&body->chunks.items[i], part->layout.tag))
            fem_chunk_free(&body->chunks.items[i]);
        else
            body->chunks.items[kept++] = body->chunks.items[i];
    body->chunks.count = kept;
}
