/* Embedding: finding the element that contains a point, or the nearest. */
#ifndef FEM_BODY_EMBED_H
#define FEM_BODY_EMBED_H

#include "body/mesh.h"
#include "geometry/bvh.h"

typedef struct {
    fem_mesh mesh; /* a view: its arrays must outlive the embedder */
    fem_bvh tree;  /* of the elements */
} fem_embedder;

typedef bool fem_tet_filter(const void *context, uint32_t tet);

/* Queries change nothing, so threads may share an embedder. */
fem_embedder fem_embedder_build(const fem_mesh *mesh);
void fem_embedder_free(fem_embedder *embedder);

/* The tet that holds the point, or else the nearest one; ties go to the lowest. With a filter, only
 * among the tets that it accepts, and FEM_NONE if there are none.
 *
 * Where separate parts of a voxel body overlap in a cube, two tets hold the same point. The
 * collision mesh knows which is right: accept only tets at or beside the tets of the nearest
 * collision triangle. */
uint32_t fem_embed(const fem_embedder *embedder, fem_vec3 point, fem_tet_filter *accept,
                   const void *context);

/* The distance from a point to a tet: 0 inside it. */
double fem_tet_distance(const fem_vec3 *positions, const uint32_t tet[4], fem_vec3 point);

#endif
