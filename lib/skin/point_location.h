/* Point location: the host tet of a point on a body's surface, also where separate parts of a voxel
 * body overlap in a cube. */
#ifndef FEM_SKIN_POINT_LOCATION_H
#define FEM_SKIN_POINT_LOCATION_H

#include "body/collision_mesh.h"
#include "geometry/triangle_bvh.h"
#include "skin/tet_search.h"

typedef struct {
    fem_embedder embedder;
    bool *overlaps;              /* by tet; NULL if no two overlap, and then the rest is unused */
    fem_triangle_bvh surface;    /* the collision mesh */
    const uint32_t *vertex_tets; /* of the collision mesh */
    fem_tet_search search;
} fem_point_locator;

/* `collision_mesh` is the body's own, uncut. The arrays of both must outlive the result. */
fem_point_locator fem_point_locator_start(const fem_mesh *mesh,
                                          const fem_collision_mesh *collision_mesh);
void fem_point_locator_free(fem_point_locator *locator);

/* `normal` is the surface's at the point, of any length, or zero for a point inside the body. */
uint32_t fem_host_tet(fem_point_locator *locator, fem_vec3 point, fem_vec3 normal);

/* `host` if it lies in `cell`, else the tet of that cell which is nearest to the point. */
uint32_t fem_host_tet_in_cell(const fem_point_locator *locator, fem_vec3 point, uint32_t host,
                              const uint32_t *tet_cells, uint32_t cell);

#endif
