/* Every chunk type that a body can have. */
#ifndef FEMINFO_CHUNKS_H
#define FEMINFO_CHUNKS_H

#include "body/body.h"

extern const fem_chunk_type *const KNOWN_CHUNKS[]; /* ends with NULL */

/* Decodes each known chunk that the body has, which finds those that are stale or malformed. */
fem_status chunks_check(const fem_body *body, fem_error *err);

#endif
