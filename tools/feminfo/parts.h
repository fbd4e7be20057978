/* Every part that a body can have. */
#ifndef FEMINFO_PARTS_H
#define FEMINFO_PARTS_H

#include "body/body.h"

extern const fem_chunk_type *const KNOWN_PARTS[]; /* ends with NULL */

/* Decodes each known part that the body has, which finds those that are stale or malformed. */
fem_status parts_check(const fem_body *body, fem_error *err);

#endif
