/* A fixed hierarchy of boxes round any numbered items. */
#ifndef FEM_GEOMETRY_TREE_H
#define FEM_GEOMETRY_TREE_H

#include "base/memory.h"
#include "base/vec.h"

enum { FEM_TREE_DEPTH = 128 }; /* enough stack to walk any tree */

/* A leaf holds items[first] up to items[first + count]. A branch has count 0, and its children are
 * the nodes `first` and `first + 1`, which come after it. */
typedef struct {
    fem_box box;
    uint32_t first, count;
} fem_tree_node;

typedef struct {
    size_t node_count; /* 0 when there are no items; node 0 is the root */
    fem_tree_node *nodes;
    uint32_t *items;
} fem_tree;

fem_tree fem_tree_build(const fem_box *boxes, size_t count);
void fem_tree_free(fem_tree *tree);

/* Replaces `found` by the items of every leaf that touches the box: all that do, and a few more. */
void fem_tree_overlaps(const fem_tree *tree, fem_box box, fem_indices *found);

/* The squared distance from a point to an item; HUGE_VAL rules the item out. */
typedef double fem_tree_measure(const void *context, uint32_t item, fem_vec3 point);

/* The nearest item within `reach`, which may be HUGE_VAL, or FEM_NONE. Ties go to the lowest. */
uint32_t fem_tree_nearest(const fem_tree *tree, fem_vec3 point, double reach,
                          fem_tree_measure *measure, const void *context);

#endif
