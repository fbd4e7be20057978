/* The broad phase: which shapes come near each other within a step. */
#ifndef FEMSTEP_COLLIDE_BROAD_H
#define FEMSTEP_COLLIDE_BROAD_H

#include "collide/collide.h"

/* A box whose walls move steadily from `start` to `end`. Two are apart if one wall parts them at
 * both times, so only their relative motion counts. */
typedef struct {
    fem_aabb start, end;
    uint32_t children[2]; /* of a leaf: its shape, and FEM_NONE */
    bool passive;         /* every shape in it is */
} fem_broad_node;

/* Starts as {0}. */
typedef struct {
    FEM_LIST(fem_broad_node) nodes;
    FEM_LIST(uint64_t) keys;  /* scratch */
    FEM_LIST(uint64_t) pairs; /* lower shape << 32 | higher shape, in rising order */
} fem_broad;

/* The colliders must be loaded. A shape that collides with itself is paired with itself. */
void fem_broad_find(fem_broad *broad, const fem_shape *shapes, size_t shape_count, double step);
void fem_broad_free(fem_broad *broad);

#endif
