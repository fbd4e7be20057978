/* Pre-fracture: a body's surface, cut along its crack patterns. Both the collision mesh and the
 * skin are made this way.
 *
 * Cutting gives shards, independent of the tets. Each is then assigned to the cell of tets that
 * holds most of it. */
#ifndef FEM_SKIN_PREFRACTURE_H
#define FEM_SKIN_PREFRACTURE_H

#include "body/cracks.h"
#include "geometry/triangles.h"
#include "skin/cut/overlay.h"
#include "skin/point_location.h"

typedef struct {
    double outer_edge, wall_edge; /* longer edges are split [m] */
    double wall_tolerance; /* by which walls that are finer than that may be simplified [m] */
    bool rough;            /* then walls are also as fine as their roughness needs */
} fem_cut_detail;

typedef struct {
    fem_complex complex;
    fem_labels labels;
    size_t outer_point_count; /* the points that the uncut surface had; they come first */
    uint32_t *tet_labels;
    uint32_t *point_hosts; /* the tet that holds each point */

    size_t shard_count; /* a shard is a connected surface of one label */
    uint32_t (*facet_shards)[2];
} fem_prefracture;

/* How much of a shard's surface lies in one cell. */
typedef struct {
    uint32_t shard, cell;
    double area; /* [m^2] */
} fem_vote;

typedef FEM_LIST(fem_vote) fem_votes;

/* Reads only the patterns of `cracks`. */
fem_prefracture fem_prefracture_build(const fem_triangles *surface, const fem_cracks *cracks,
                                      fem_point_locator *locator, fem_cut_detail detail);
void fem_prefracture_free(fem_prefracture *cut);

/* By shard, and within a shard by falling area. Only tets of the shard's own label vote. */
fem_votes fem_prefracture_votes(const fem_prefracture *cut, const uint32_t *tet_cells);

/* Replaces the labels of the facets by cells, and removes the walls that are left inside a cell. A
 * shard too small for the mesh joins a neighbour. This frees `facet_shards`. */
void fem_prefracture_assign(fem_prefracture *cut, const fem_mesh *mesh, const uint32_t *tet_cells);

#endif
