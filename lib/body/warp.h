/* The WARP part: it says that each frame gives the vertices of this body's drawing outright. */
#ifndef FEM_BODY_WARP_H
#define FEM_BODY_WARP_H

#include "body/body.h"

typedef struct {
    uint64_t vertex_count; /* of the drawing */
} fem_warp;

extern const fem_chunk_type fem_warp_chunk;

#endif
