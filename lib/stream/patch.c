#include "stream/patch.h"

#include "stream/varint.h"

#include <string.h>

enum { CHECKSUM_SIZE = 8, USUAL_MATCH_SIZE = 8 }; /* bytes */

void fem_patch_begin(fem_patch_plan *plan, size_t limit)
{
    plan->matches.count = plan->copied = 0;
    plan->limit = limit;
}

void fem_patch_add(fem_patch_plan *plan, fem_match match)
{
    if (match.size == 0 || match.size > plan->limit - plan->copied)
        return;
    plan->copied += match.size;
    fem_match *last = plan->matches.count ? &plan->matches.items[plan->matches.count - 1] : NULL;
    if (last && last->source == match.source && last->at + last->size == match.at &&
        last->offset + last->size == match.offset)
        last->size += match.size;
    else
        FEM_PUSH(plan->matches, match);
}

size_t fem_patch_estimate(const fem_patch_plan *plan, size_t size)
{
    return CHECKSUM_SIZE + USUAL_MATCH_SIZE * plan->matches.count + size - plan->copied;
}

static uint8_t *put_bytes(uint8_t *at, const uint8_t *bytes, size_t size)
{
    at = fem_varint_put(at, size);
    return size > 0 ? (uint8_t *)memcpy(at, bytes, size) + size : at;
}

void fem_patch_encode(fem_chunk *patch, const fem_patch_plan *plan, const fem_chunk *whole)
{
    fem_chunk_reserve(patch, CHECKSUM_SIZE + (4 * plan->matches.count + 1) * FEM_VARINT_SIZE +
                                 whole->size - plan->copied);
    memcpy(patch->tag, whole->tag, sizeof patch->tag);
    patch->version = whole->version;
    patch->is_patch = true;
    memcpy(patch->data, &whole->checksum, CHECKSUM_SIZE);
    uint8_t *at = patch->data + CHECKSUM_SIZE;
    size_t done = 0;
    for (size_t i = 0; i < plan->matches.count; i++) {
        const fem_match *match = &plan->matches.items[i];
        at = put_bytes(at, whole->data + done, match->at - done);
        at = fem_varint_put(at, match->source);
        at = fem_varint_put(at, match->offset);
        at = fem_varint_put(at, match->size);
        done = match->at + match->size;
    }
    at = put_bytes(at, whole->data + done, whole->size - done);
    patch->size = (size_t)(at - patch->data);
    fem_chunk_seal(patch);
}

typedef struct {
    size_t size, copied;
    const fem_chunk *last_source;
    size_t last_size; /* of the copy from it */
} patch_sizes;

/* Checks and measures the patch, and writes the payload if there is `out`. */
static bool run_patch(patch_sizes *sizes, uint8_t *out, const fem_chunk *patch,
                      const fem_chunk *sources, size_t source_count, size_t limit)
{
    fem_cursor in = {patch->data + CHECKSUM_SIZE, patch->data + patch->size, false};
    for (*sizes = (patch_sizes){0};;) {
        uint64_t size = fem_varint_get(&in);
        if (in.overrun || size > (size_t)(in.end - in.at))
            return false;
        if (out && size > 0)
            memcpy(out + sizes->size, in.at, size);
        sizes->size += size;
        in.at += size;
        if (in.at == in.end)
            return sizes->size <= FEM_LARGEST_CHUNK;

        uint64_t source = fem_varint_get(&in), offset = fem_varint_get(&in);
        size = fem_varint_get(&in);
        if (source >= source_count || offset > sources[source].size ||
            size > sources[source].size - offset || size > limit - sizes->copied)
            return false;
        if (out && size > 0)
            memcpy(out + sizes->size, sources[source].data + offset, size);
        *sizes = (patch_sizes){sizes->size + size, sizes->copied + size, &sources[source], size};
    }
}

static fem_status misfit(const char *tag, fem_error *err)
{
    return fem_fail(err, FEM_BAD_INPUT,
                    "a %s chunk does not fit the earlier ones that it repeats: some have been "
                    "removed or changed, so make the stream again",
                    tag);
}

fem_status fem_patch_apply(fem_chunk *whole, const fem_chunk *patch, const fem_chunk *sources,
                           size_t source_count, size_t limit, fem_error *err)
{
    patch_sizes sizes;
    uint64_t checksum = 0;
    if (patch->size < CHECKSUM_SIZE ||
        !run_patch(&sizes, NULL, patch, sources, source_count, limit))
        return misfit(patch->tag, err);
    memcpy(&checksum, patch->data, CHECKSUM_SIZE);
    const fem_chunk *source = sizes.last_source;
    if (source && source->sharers && source->size == sizes.size && sizes.last_size == sizes.size &&
        source->checksum == checksum) {
        fem_chunk_free(whole);
        *whole = fem_chunk_copy(source);
    } else {
        fem_chunk_reserve(whole, sizes.size);
        run_patch(&sizes, whole->data, patch, sources, source_count, limit);
    }
    memcpy(whole->tag, patch->tag, sizeof whole->tag);
    whole->version = patch->version;
    whole->checksum = checksum;
    whole->size = sizes.size;
    whole->is_patch = false;
    return FEM_OK;
}

fem_status fem_patch_verify(const fem_chunk *whole, fem_error *err)
{
    return whole->sharers || fem_checksum(whole->data, whole->size) == whole->checksum
               ? FEM_OK
               : misfit(whole->tag, err);
}
