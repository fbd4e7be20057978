/* The triangles of a thick shell during extrusion, and their self-intersection tests. */
#ifndef MESH2SHELL_WALLS_H
#define MESH2SHELL_WALLS_H

#include "base/map.h"
#include "base/sets.h"
#include "crossing.h"
#include "geometry/bvh.h"
#include "paths.h"

typedef struct {
    /* Vertex n is node n, and vertex node_count + n is its inner copy. The triangles are those of
     * the outer wall, then their copies, then two for each edge of a rim. */
    fem_triangles mesh;
    size_t node_count, outer_count;
    const path *paths;
    fem_groups corners; /* 3 * triangle + corner, by vertex */
    plane *planes;      /* of the triangles */
    uint32_t *owners;   /* for each triangle, the outer one that it comes from */
    /* Pairs of owners that intersect even at negligible thickness, and are ignored. */
    fem_map ignored;

    /* Set by walls_prepare. */
    fem_bvh bvh;
    fem_indices pairs; /* candidate triangle pairs, at 2 i and 2 i + 1 */
    fem_groups near;   /* indices into `pairs`, by triangle */
} walls;

/* Puts each inner vertex at the start of its path. The paths are borrowed. */
walls walls_start(const fem_triangles *outer, const path *paths);
void walls_free(walls *w);

void walls_place(walls *w, size_t node, double depth);

/* Broad phase: finds the pairs whose swept AABBs overlap as each inner vertex takes its step. A
 * pair whose steps are all 0 is left out. */
void walls_prepare(walls *w, const double *steps);

/* Whether two triangles intersect, and are not an ignored pair. */
bool walls_collide(const walls *w, uint32_t one, uint32_t other);

/* Whether an inner triangle has shrunk to nearly nothing, which it does before it turns over. */
bool walls_collapsed(const walls *w, uint32_t triangle);

/* How many pairs collide, of all there are. */
size_t walls_count_collisions(walls *w);

#endif
