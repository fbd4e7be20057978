/* Finding the tet that holds a point of a body's surface, also where separate parts of a voxel body
 * overlap in a cube. */
#ifndef FEM_BODY_HOSTS_H
#define FEM_BODY_HOSTS_H

#include "body/hull.h"
#include "body/walk.h"

typedef struct {
    fem_embedder embedder;
    fem_hull hull;      /* a view */
    bool *shared_cubes; /* NULL if no two cubes lie at one place; then the rest is unused */
    fem_tree hull_tree;
    fem_walk walk;
} fem_hosts;

/* `hull` is the body's own, uncut. The arrays of both must outlive the result. */
fem_hosts fem_hosts_start(const fem_mesh *mesh, const fem_hull *hull);
void fem_hosts_free(fem_hosts *hosts);

/* `normal` is the surface's at the point, of any length, or zero for a point inside the body. */
uint32_t fem_hosts_find(fem_hosts *hosts, fem_vec3 point, fem_vec3 normal);

/* `host` if it lies in `cell`, else the tet of that cell which is nearest to the point. */
uint32_t fem_hosts_in_cell(const fem_hosts *hosts, fem_vec3 point, uint32_t host,
                           const uint32_t *tet_cells, uint32_t cell);

#endif
