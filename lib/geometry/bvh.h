/* A static bounding volume hierarchy (BVH): a binary tree of AABBs over numbered items. */
#ifndef FEM_GEOMETRY_BVH_H
#define FEM_GEOMETRY_BVH_H

#include "base/memory.h"
#include "base/vec.h"

enum { FEM_BVH_DEPTH = 128 }; /* enough stack to walk any tree */

/* A leaf holds items[first] up to items[first + count]. A branch has count 0, and its children are
 * the nodes `first` and `first + 1`, which come after it. */
typedef struct {
    fem_aabb box;
    uint32_t first, count;
} fem_bvh_node;

typedef struct {
    size_t node_count; /* 0 when there are no items; node 0 is the root */
    fem_bvh_node *nodes;
    uint32_t *items;
} fem_bvh;

fem_bvh fem_bvh_build(const fem_aabb *boxes, size_t count);
void fem_bvh_free(fem_bvh *tree);

/* Replaces `found` by the items of every leaf that touches the box: all that do, and a few more. */
void fem_bvh_overlaps(const fem_bvh *tree, fem_aabb box, fem_indices *found);

/* The squared distance from a point to an item; HUGE_VAL rules the item out. */
typedef double fem_bvh_metric(const void *context, uint32_t item, fem_vec3 point);

/* The nearest item within `max_distance`, which may be HUGE_VAL, or FEM_NONE. Ties go to the
 * lowest. */
uint32_t fem_bvh_nearest(const fem_bvh *tree, fem_vec3 point, double max_distance,
                         fem_bvh_metric *metric, const void *context);

#endif
