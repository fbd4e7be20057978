/* An animation's keys are stored by frame, and written by node. This transposes them, a batch of
 * nodes at a time. */
#ifndef FEMEXPORT_FIT_KEY_READER_H
#define FEMEXPORT_FIT_KEY_READER_H

#include "fit/animation.h"

typedef struct {
    sink *keys;
    size_t node_count, frame_count;
    size_t first, end; /* the nodes in the batch */
    size_t capacity;
    transform_key *batch; /* [node][frame] */
} key_reader;

key_reader key_reader_start(animation *a, size_t frame_count);
void key_reader_free(key_reader *r);

/* The node's key at every frame, until the next call. It is quickest in rising order of nodes. */
const transform_key *key_reader_get(key_reader *r, size_t node);

#endif
