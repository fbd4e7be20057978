/* The few faces and edges of a mesh that another may meet, laid out to be sifted four at a time.
 * For a short list that is quicker than a tree, and it lets far less through to the exact tests. */
#ifndef FEMSTEP_COLLIDE_SHORTLIST_H
#define FEMSTEP_COLLIDE_SHORTLIST_H

#include "collide/collider.h"

enum { FEM_SHORTLIST_MOST = 128 };

/* Four planes of each face: its own, and one through each edge. Entry 3 is the offset. */
typedef struct {
    fem_floats4 plane[4], walls[3][4];
} fem_face_block;

typedef struct {
    fem_floats4 low[3], high[3];
    fem_floats4 normals[2][3], direction[3];
    fem_floats4 bend;
} fem_edge_block;

typedef struct {
    size_t face_count, edge_count;
    fem_aabb edge_box; /* round all the edges */
    uint32_t triangles[FEM_SHORTLIST_MOST + 4], half_edges[FEM_SHORTLIST_MOST + 4];
    fem_face_block faces[FEM_SHORTLIST_MOST / 4];
    fem_edge_block edges[FEM_SHORTLIST_MOST / 4];
} fem_shortlist;

/* The three lengths are as for the exact tests. The lists must be short enough. */
void fem_shortlist_faces(fem_shortlist *list, const fem_collider *collider,
                         const fem_indices *triangles, double slop, double reach, double depth);
void fem_shortlist_edges(fem_shortlist *list, const fem_collider *collider,
                         const fem_indices *half_edges);

/* Replaces `found` by the triangles over which a point may pass, no more than `reach` above and,
 * at its start, no more than `depth` below. */
void fem_shortlist_find_faces(const fem_shortlist *list, fem_vec3 start, fem_vec3 travel,
                              double reach, double depth, fem_indices *found);

/* Replaces `found` by the triangles through which a segment may pass. */
void fem_shortlist_find_pierced(const fem_shortlist *list, const fem_vec3 ends[2],
                                fem_indices *found);

typedef struct {
    fem_sweep sweep;
    fem_vec3 normals[2], direction; /* of the faces beside it; and along it, unit */
    float bend;
    double slack; /* the sine by which a common normal may miss either edge's range of normals */
} fem_edge_query;

/* Replaces `found` by the half-edges that an edge may cross, crest against crest. */
void fem_shortlist_find_edges(const fem_shortlist *list, const fem_edge_query *query,
                              fem_indices *found);

#endif
