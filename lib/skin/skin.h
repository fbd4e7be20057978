/* The render mesh of a solid or a shell, bound to its elements: the SKIN chunk (formats/skin.md).
 * To draw one, use skin/render_mesh.h. */
#ifndef FEM_SKIN_SKIN_H
#define FEM_SKIN_SKIN_H

#include "body/surface.h"

typedef enum {
    FEM_SKIN_BARYCENTRIC = 0,
    FEM_SKIN_TRILINEAR = 1, /* in the vertex's cube; for voxel bodies */
    FEM_SKIN_NEAREST = 2,
} fem_skin_method;

typedef struct {
    fem_surface surface;
    uint32_t method;
    uint32_t *vertex_tets; /* the tet that holds each vertex, or the nearest of its own cell */

    /* NULL unless the method is FEM_SKIN_NEAREST. */
    uint32_t *vertex_nodes;
    float *vertex_factors; /* the share of that node's displacement */

    /* NULL unless the skin is cut along a crack pattern. */
    uint32_t *vertex_sites;   /* the lowest vertex at the same point of the cut, in any cell */
    uint32_t *vertex_hosts;   /* the tet that holds the site, in any cell */
    uint32_t *triangle_twins; /* FEM_NONE outside. An inner face (a, b, c) has the twin (a, c, b)
                                 across the crack; a cap over a hole in the model is its own twin */

    /* Of a shell, whose faces stand for tets above. It has no sites, and the twin of a broken edge
     * is the outer triangle across it. */
    uint32_t walled;            /* 1 if it has both sides of the wall, and rims */
    float (*vertex_weights)[4]; /* of the corners of the host */
    uint8_t *vertex_depths;     /* or NULL: 1 on the inner wall of a thick shell */
} fem_skin;

extern const fem_chunk_type fem_skin_chunk;

#endif
