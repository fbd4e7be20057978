/* The named sets that a mesh file came with: the SETS chunk, and the regions group:NAME. */
#ifndef FEM_BODY_NAMED_SETS_H
#define FEM_BODY_NAMED_SETS_H

#include "body/coverage.h"

enum { FEM_SET_NAME_SIZE = 128 };

/* A member is a simplex of the mesh's corner nodes: a point, an edge, a triangle or a tet. */
typedef struct {
    size_t count;
    char (*names)[FEM_SET_NAME_SIZE];
    size_t member_count;
    uint32_t *member_sets;
    uint32_t (*members)[4]; /* padded with FEM_NONE */
} fem_named_sets;

extern const fem_chunk_type fem_named_sets_chunk;

static inline int fem_simplex_size(const uint32_t nodes[4])
{
    return nodes[1] == FEM_NONE ? 1 : nodes[2] == FEM_NONE ? 2 : nodes[3] == FEM_NONE ? 3 : 4;
}

/* Makes a region group:NAME mean the set of that name in this body, which must outlive its use.
 * It binds those of body/model_regions.h too, and leaves others alone. A bare number means a
 * surface before a volume, unless `wants_volume`; with that, a set that holds no elements is an
 * error. */
fem_status fem_region_bind(fem_region *region, const fem_body *body, bool wants_volume,
                           fem_error *err);

/* For a shell that was made from a file's faces: the sets of its nodes and faces that lie on the
 * given ones, whose nodes are at `points`. The new arrays come from the pool. */
fem_named_sets fem_named_sets_on_shell(const fem_named_sets *given, const fem_vec3 *points,
                                       const fem_mesh *shell, fem_pool *pool);

/* These take a region that is bound, and the body's unbroken mesh, which may be elevated. */

/* Its corners, and the nodes of its edges, in rising order; fem_free() the items. */
fem_indices fem_group_nodes(const fem_region *region, const fem_mesh *mesh);

/* Its members of the highest dimension. */
fem_coverage fem_group_cover(const fem_region *region, const fem_mesh *mesh);

/* Those of its triangles that are faces of the surface, and the outer faces of its tets, each as
 * 4 * tet + opposite corner; fem_free() the items. */
fem_indices fem_group_faces(const fem_region *region, const fem_mesh *mesh);

#endif
