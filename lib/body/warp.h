/* The WARP chunk: each frame stores the vertices of this body's render mesh explicitly. */
#ifndef FEM_BODY_WARP_H
#define FEM_BODY_WARP_H

#include "body/body.h"

typedef struct {
    uint64_t vertex_count; /* of the render mesh */
} fem_warp;

extern const fem_chunk_type fem_warp_chunk;

#endif
