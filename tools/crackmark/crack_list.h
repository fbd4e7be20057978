/* The crack patterns of a body, existing and new, as the CRCK chunk stores them. */
#ifndef CRACKMARK_CRACK_LIST_H
#define CRACKMARK_CRACK_LIST_H

#include "request.h"

typedef struct {
    fem_cracks cracks; /* owns the triggers, patterns and guards; the rest is unset */
    size_t earlier_count;
    fem_indices specs; /* the pattern spec of each new crack */
} crack_list;

/* Starts with the cracks that the body has. Start from {0}, and free it even after a failure. */
fem_status crack_list_open(crack_list *list, const fem_body *body, const mark_target *target,
                           fem_error *err);
void crack_list_free(crack_list *list);

/* Adds the request's patterns and unbreakable regions. A pattern that misses adds nothing. */
fem_status crack_list_add(crack_list *list, const mark_request *request, const mark_target *target,
                          fem_error *err);

/* Whether a tet face is excluded from a crack. */
static inline bool is_face_guarded(const fem_cracks *cracks, size_t crack, size_t face)
{
    const uint8_t *guards = cracks->guards + face / 4;
    return (guards[0] | guards[(crack + 1) * cracks->tet_count]) >> face % 4 & 1;
}

#endif
