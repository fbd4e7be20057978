#include "fit/key_reader.h"

enum { BATCH_BYTES = 1 << 24 };

key_reader key_reader_start(animation *a, size_t frame_count)
{
    key_reader r = {&a->keys, a->bone_count ? a->bone_count : 1 + a->piece_count,
                    .frame_count = frame_count};
    r.capacity = FEM_MIN(r.node_count, 1 + BATCH_BYTES / (frame_count * sizeof(transform_key)));
    r.batch = FEM_NEW(transform_key, r.capacity * frame_count);
    return r;
}

void key_reader_free(key_reader *r)
{
    free(r->batch);
}

static void load_batch(key_reader *r, size_t node)
{
    r->first = node - node % r->capacity;
    r->end = FEM_MIN(r->first + r->capacity, r->node_count);
    size_t count = r->end - r->first;
    transform_key *row = FEM_NEW(transform_key, count);
    for (size_t f = 0; f < r->frame_count; f++) {
        spool_read(r->keys, row, count * sizeof *row, (f * r->node_count + r->first) * sizeof *row);
        for (size_t i = 0; i < count; i++)
            r->batch[i * r->frame_count + f] = row[i];
    }
    free(row);
}

const transform_key *key_reader_get(key_reader *r, size_t node)
{
    if (node < r->first || node >= r->end)
        load_batch(r, node);
    return r->batch + (node - r->first) * r->frame_count;
}
