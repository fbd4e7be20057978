/* The patterns of a body's cracks, earlier ones and new ones, as the CRCK part holds them. */
#ifndef CRACKMARK_LEDGER_H
#define CRACKMARK_LEDGER_H

#include "patterns/pattern.h"

typedef struct {
    fem_cracks cracks; /* its triggers, patterns and guards are owned; the rest is not set */
    size_t earlier_count;
    fem_indices wishes; /* the index of the wish behind each new crack */
} fem_ledger;

/* Starts with the cracks that the body has. Start from {0}, and free it even after a failure. */
fem_status fem_ledger_open(fem_ledger *ledger, const fem_body *body, const fem_stock *stock,
                           fem_error *err);
void fem_ledger_free(fem_ledger *ledger);

/* Adds the request's patterns and unbreakable regions. A pattern that misses adds nothing. */
fem_status fem_ledger_add(fem_ledger *ledger, const fem_request *request, const fem_stock *stock,
                          fem_error *err);

/* Whether a face of the mesh is kept from being marked for a crack. */
static inline bool fem_face_guarded(const fem_cracks *cracks, size_t crack, size_t face)
{
    const uint8_t *guards = cracks->guards + face / 4;
    return (guards[0] | guards[(crack + 1) * cracks->tet_count]) >> face % 4 & 1;
}

#endif
