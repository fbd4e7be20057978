/* A body is a name, a kind, and the chunks that tools have added to it.
 *
 * A tool decodes the chunks it needs and leaves the rest as bytes, so it forwards what it does not
 * know. A new chunk type is a struct, a table of fields and a fem_chunk_type. */
#ifndef FEM_BODY_BODY_H
#define FEM_BODY_BODY_H

#include "base/memory.h"
#include "stream/record.h"

typedef enum {
    FEM_SURFACE = 0, /* no unknowns: it is only drawn */
    FEM_SOLID = 1,   /* tetrahedra, 3 unknowns a node */
    FEM_SHELL = 2,   /* triangles and quads */
    FEM_RIGID = 3,   /* no nodes, 6 unknowns in all */
} fem_body_kind;

typedef FEM_LIST(fem_chunk) fem_chunks;

typedef struct {
    char *name; /* owned */
    fem_body_kind kind;
    size_t node_count, element_count; /* before any fracture; chunks are checked against these */
    fem_chunks chunks;                /* the BODY chunk first */
} fem_body;

enum { FEM_MAX_SOURCES = 4 };

typedef struct {
    fem_layout layout;
    const char *noun;     /* for "no NOUN in this stream: pipe it through PRODUCER" */
    const char *producer; /* the tool that writes it */
    /* Tags of the chunks it is derived from. If one changes or appears later, it is stale. */
    const char *sources[FEM_MAX_SOURCES];
    /* Checks indices and ranges, so that users of the view need not. */
    fem_status (*check)(const void *view, const fem_body *body, fem_error *err);
    /* Or NULL for the layout's: the lowest version whose readers understand this record. */
    uint32_t (*version_of)(const void *view);
} fem_chunk_type;

fem_body fem_body_make(const char *name, fem_body_kind kind, size_t node_count,
                       size_t element_count);

/* Takes over `chunk`, a BODY chunk, on success. */
fem_status fem_body_open(fem_body *body, fem_chunk *chunk, fem_error *err);
void fem_body_rename(fem_body *body, const char *name);
void fem_body_free(fem_body *body);

/* The copy shares the payloads of the parts that were read from a stream. */
fem_body fem_body_copy(const fem_body *body);

/* A hash of all but its name and its placement, which copies of one asset have in common. */
uint64_t fem_body_asset_key(const fem_body *body);

const fem_chunk *fem_body_part(const fem_body *body, const fem_chunk_type *type); /* or NULL */
bool fem_body_has(const fem_body *body, const fem_chunk_type *type);

/* Fills `view`, the type's struct, with pointers into the body, which last until that chunk is
 * replaced or dropped. A chunk that is missing, stale or malformed is an error. */
fem_status fem_body_get(const fem_body *body, const fem_chunk_type *type, void *view,
                        fem_error *err);

/* Stores a copy of `record` in place of any earlier chunk of that type. Put its sources first. */
void fem_body_put(fem_body *body, const fem_chunk_type *type, const void *record);
void fem_body_drop(fem_body *body, const fem_chunk_type *type);

#endif
