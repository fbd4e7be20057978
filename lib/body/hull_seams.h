/* Each cell of a cut hull has its own copy of a point on a wall, tied to a tet of its own that may
 * lie some way off. While the wall is closed the copies all follow the tet that best holds the
 * point, so the hull stays whole and moves as the skin does. */
#ifndef FEM_BODY_HULL_SEAMS_H
#define FEM_BODY_HULL_SEAMS_H

#include "body/collision_mesh.h"
#include "body/mesh.h"

/* Two copies of a point, and the marked face whose opening parts them. */
typedef struct {
    uint32_t vertices[2], face;
} fem_hull_link;

typedef struct {
    size_t link_count;
    const fem_hull_link *links;
    const float *insides; /* by vertex: its least barycentric coordinate in its own tet */
} fem_hull_seams;

fem_hull_seams fem_hull_seams_find(const fem_collision_mesh *hull, const fem_mesh *mesh,
                                   fem_pool *pool);

/* The tet that each vertex follows; fem_free() it. */
uint32_t *fem_hull_seams_resolve(const fem_hull_seams *seams, const fem_collision_mesh *hull,
                                 const fem_mesh *mesh, const uint32_t *node_pieces,
                                 const uint8_t *faces_open);

#endif
