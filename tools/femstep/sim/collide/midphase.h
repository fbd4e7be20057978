/* The midphase: the few faces and edges of a mesh that are near another, culled four at a time. For
 * a short list that is faster than a BVH, and passes far fewer to the exact tests. */
#ifndef SIM_COLLIDE_MIDPHASE_H
#define SIM_COLLIDE_MIDPHASE_H

#include "collide/collider.h"

enum { SIM_MIDPHASE_MAX = 128 };

/* Four planes of each face: its own, and one through each edge. Entry 3 is the offset. */
typedef struct {
    sim_floats4 plane[4], edge_planes[3][4];
} sim_face_block;

typedef struct {
    sim_floats4 low[3], high[3];
    sim_floats4 normals[2][3], direction[3];
    sim_floats4 dihedral;
} sim_edge_block;

typedef struct {
    size_t face_count, edge_count;
    fem_aabb edge_box; /* around all the edges */
    uint32_t triangles[SIM_MIDPHASE_MAX + 4], half_edges[SIM_MIDPHASE_MAX + 4];
    sim_face_block faces[SIM_MIDPHASE_MAX / 4];
    sim_edge_block edges[SIM_MIDPHASE_MAX / 4];
} sim_midphase;

/* The three lengths are as for the exact tests. A list has at most SIM_MIDPHASE_MAX entries. */
void sim_midphase_faces(sim_midphase *list, const sim_collider *collider,
                        const fem_indices *triangles, double slop, double margin, double depth);
void sim_midphase_edges(sim_midphase *list, const sim_collider *collider,
                        const fem_indices *half_edges);

/* Replaces `found` by the triangles over which a point may pass, no more than `margin` above and,
 * at its start, no more than `depth` below. */
void sim_midphase_find_faces(const sim_midphase *list, fem_vec3 start, fem_vec3 travel,
                             double margin, double depth, fem_indices *found);

/* Replaces `found` by the triangles through which a segment may pass. */
void sim_midphase_find_pierced(const sim_midphase *list, const fem_vec3 ends[2],
                               fem_indices *found);

typedef struct {
    sim_sweep sweep;
    fem_vec3 normals[2], direction; /* of the faces beside it; and along it, unit */
    float dihedral;
    double slack; /* the sine by which a common normal may miss either edge's range of normals */
} sim_edge_query;

/* Replaces `found` by the half-edges that may form a contact with the edge. */
void sim_midphase_find_edges(const sim_midphase *list, const sim_edge_query *query,
                             fem_indices *found);

#endif
