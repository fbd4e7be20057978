/* Delta encoding: a payload stored as new bytes, and copies from the payloads of earlier chunks
 * (formats/README.md). Its users say which chunks those are, and find the matches. */
#ifndef FEM_STREAM_PATCH_H
#define FEM_STREAM_PATCH_H

#include "base/memory.h"
#include "stream/chunk.h"

typedef struct {
    size_t at, size;       /* in the payload */
    size_t source, offset; /* where the same bytes are */
} fem_match;

/* Starts as {0}. Release `matches.items` with fem_free(). */
typedef struct {
    FEM_LIST(fem_match) matches;
    size_t copied; /* bytes */
    size_t limit;  /* of `copied`; see fem_patch_apply */
} fem_patch_plan;

void fem_patch_begin(fem_patch_plan *plan, size_t limit);

/* Matches come in the order of the payload. One that would pass the limit is left out. */
void fem_patch_add(fem_patch_plan *plan, fem_match match);

/* About how many bytes the patch of a payload of `size` would have. */
size_t fem_patch_estimate(const fem_patch_plan *plan, size_t size);

/* Fills and seals `patch`, reusing its buffer. `whole` must be sealed. */
void fem_patch_encode(fem_chunk *patch, const fem_patch_plan *plan, const fem_chunk *whole);

/* Fills `whole`, reusing its buffer, unless the patch repeats a shared source: then `whole` shares
 * it too. Copying more than `limit` bytes is an error, so that a small file cannot fill the memory.
 * The checksum is the one that the patch states. */
fem_status fem_patch_apply(fem_chunk *whole, const fem_chunk *patch, const fem_chunk *sources,
                           size_t source_count, size_t limit, fem_error *err);

/* Fails unless what fem_patch_apply made has that checksum. */
fem_status fem_patch_verify(const fem_chunk *whole, fem_error *err);

#endif
