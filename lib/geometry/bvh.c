#include "geometry/bvh.h"

enum {
    LEAF_SIZE = 4,
    MAX_SPATIAL_DEPTH = 64, /* below this, halving by count bounds the depth */
};

/* Midpoint split on the widest axis of the centres. Returns the size of the lower half. */
static uint32_t partition(uint32_t *items, uint32_t count, const fem_vec3 *centres)
{
    fem_aabb spread = fem_aabb_empty();
    for (uint32_t i = 0; i < count; i++)
        spread = fem_aabb_include(spread, centres[items[i]]);
    fem_vec3 size = fem_aabb_size(spread);
    int axis = size.y > size.x;
    if (size.z > size.at[axis])
        axis = 2;
    double middle = fem_aabb_centre(spread).at[axis];
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++)
        if (centres[items[i]].at[axis] < middle) {
            uint32_t item = items[i];
            items[i] = items[lower];
            items[lower++] = item;
        }
    return lower;
}

static void split_nodes(fem_bvh *tree, const fem_vec3 *centres)
{
    struct {
        uint32_t node, depth;
    } stack[FEM_BVH_DEPTH] = {{0, 0}};
    for (size_t top = 1; top > 0;) {
        fem_bvh_node *node = &tree->nodes[stack[--top].node];
        uint32_t depth = stack[top].depth, lower = 0;
        if (node->count <= LEAF_SIZE)
            continue;
        if (depth < MAX_SPATIAL_DEPTH)
            lower = partition(tree->items + node->first, node->count, centres);
        if (lower == 0 || lower == node->count)
            lower = node->count / 2;
        uint32_t child = (uint32_t)tree->node_count;
        tree->nodes[tree->node_count++] = (fem_bvh_node){.first = node->first, .count = lower};
        tree->nodes[tree->node_count++] =
            (fem_bvh_node){.first = node->first + lower, .count = node->count - lower};
        *node = (fem_bvh_node){.first = child};
        for (uint32_t i = 0; i < 2; i++) {
            stack[top].node = child + i;
            stack[top++].depth = depth + 1;
        }
    }
}

fem_bvh fem_bvh_build(const fem_aabb *boxes, size_t count)
{
    if (count == 0)
        return (fem_bvh){0};
    fem_bvh tree = {1, FEM_NEW(fem_bvh_node, 2 * count), FEM_NEW(uint32_t, count)};
    fem_vec3 *centres = FEM_NEW(fem_vec3, count);
    for (uint32_t i = 0; i < count; i++) {
        tree.items[i] = i;
        centres[i] = fem_aabb_centre(boxes[i]);
    }
    tree.nodes[0].count = (uint32_t)count;
    split_nodes(&tree, centres);
    fem_free(centres);
    tree.nodes = fem_resize(tree.nodes, tree.node_count, sizeof *tree.nodes);
    for (size_t n = tree.node_count; n-- > 0;) {
        fem_bvh_node *node = &tree.nodes[n];
        node->box = node->count ? fem_aabb_empty()
                                : fem_aabb_union(tree.nodes[node->first].box,
                                                 tree.nodes[node->first + 1].box);
        for (uint32_t i = 0; i < node->count; i++)
            node->box = fem_aabb_union(node->box, boxes[tree.items[node->first + i]]);
    }
    return tree;
}

void fem_bvh_free(fem_bvh *tree)
{
    fem_free(tree->nodes);
    fem_free(tree->items);
    *tree = (fem_bvh){0};
}

void fem_bvh_overlaps(const fem_bvh *tree, fem_aabb box, fem_indices *found)
{
    uint32_t stack[FEM_BVH_DEPTH];
    stack[0] = 0;
    found->count = 0;
    for (size_t top = tree->node_count > 0; top > 0;) {
        const fem_bvh_node *node = &tree->nodes[stack[--top]];
        if (!fem_aabb_overlap(node->box, box))
            continue;
        for (uint32_t i = 0; i < node->count; i++)
            FEM_PUSH(*found, tree->items[node->first + i]);
        if (node->count == 0) {
            stack[top++] = node->first + 1;
            stack[top++] = node->first;
        }
    }
}

static double box_gap_squared(const fem_aabb *box, fem_vec3 point)
{
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        double gap = point.at[i] - fem_clamp(point.at[i], box->low.at[i], box->high.at[i]);
        sum += gap * gap;
    }
    return sum;
}

uint32_t fem_bvh_nearest(const fem_bvh *tree, fem_vec3 point, double max_distance,
                         fem_bvh_metric *metric, const void *context)
{
    uint32_t stack[FEM_BVH_DEPTH], best = FEM_NONE;
    double gaps[FEM_BVH_DEPTH], least = max_distance * max_distance;
    stack[0] = 0;
    gaps[0] = 0;
    for (size_t top = tree->node_count > 0; top > 0;) {
        const fem_bvh_node *node = &tree->nodes[stack[--top]];
        if (gaps[top] > least)
            continue;
        for (uint32_t i = 0; i < node->count; i++) {
            uint32_t item = tree->items[node->first + i];
            double gap = metric(context, item, point);
            if (gap < least || (gap == least && gap < HUGE_VAL && item < best)) {
                least = gap;
                best = item;
            }
        }
        if (node->count > 0)
            continue;
        double child_gaps[2] = {box_gap_squared(&tree->nodes[node->first].box, point),
                                box_gap_squared(&tree->nodes[node->first + 1].box, point)};
        uint32_t farther = child_gaps[1] >= child_gaps[0];
        for (uint32_t i = 0; i < 2; i++) {
            stack[top] = node->first + (farther ^ i);
            gaps[top++] = child_gaps[farther ^ i];
        }
    }
    return best;
}
