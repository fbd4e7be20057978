#include "geometry/tree.h"

enum {
    LEAF_SIZE = 4,
    DEEPEST_SPLIT_BY_PLACE = 64, /* below this, halving by count bounds the depth */
};

/* Puts first the items whose centres lie in the lower half of the widest axis; returns how many. */
static uint32_t partition(uint32_t *items, uint32_t count, const fem_vec3 *centres)
{
    fem_box spread = fem_box_empty();
    for (uint32_t i = 0; i < count; i++)
        spread = fem_box_include(spread, centres[items[i]]);
    fem_vec3 size = fem_box_size(spread);
    int axis = size.y > size.x;
    if (size.z > size.at[axis])
        axis = 2;
    double middle = fem_box_centre(spread).at[axis];
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++)
        if (centres[items[i]].at[axis] < middle) {
            uint32_t item = items[i];
            items[i] = items[lower];
            items[lower++] = item;
        }
    return lower;
}

static void split_nodes(fem_tree *tree, const fem_vec3 *centres)
{
    struct {
        uint32_t node, depth;
    } stack[FEM_TREE_DEPTH] = {{0, 0}};
    for (size_t top = 1; top > 0;) {
        fem_tree_node *node = &tree->nodes[stack[--top].node];
        uint32_t depth = stack[top].depth, lower = 0;
        if (node->count <= LEAF_SIZE)
            continue;
        if (depth < DEEPEST_SPLIT_BY_PLACE)
            lower = partition(tree->items + node->first, node->count, centres);
        if (lower == 0 || lower == node->count)
            lower = node->count / 2;
        uint32_t child = (uint32_t)tree->node_count;
        tree->nodes[tree->node_count++] = (fem_tree_node){.first = node->first, .count = lower};
        tree->nodes[tree->node_count++] =
            (fem_tree_node){.first = node->first + lower, .count = node->count - lower};
        *node = (fem_tree_node){.first = child};
        for (uint32_t i = 0; i < 2; i++) {
            stack[top].node = child + i;
            stack[top++].depth = depth + 1;
        }
    }
}

fem_tree fem_tree_build(const fem_box *boxes, size_t count)
{
    if (count == 0)
        return (fem_tree){0};
    fem_tree tree = {1, FEM_NEW(fem_tree_node, 2 * count), FEM_NEW(uint32_t, count)};
    fem_vec3 *centres = FEM_NEW(fem_vec3, count);
    for (uint32_t i = 0; i < count; i++) {
        tree.items[i] = i;
        centres[i] = fem_box_centre(boxes[i]);
    }
    tree.nodes[0].count = (uint32_t)count;
    split_nodes(&tree, centres);
    free(centres);
    tree.nodes = fem_resize(tree.nodes, tree.node_count, sizeof *tree.nodes);
    for (size_t n = tree.node_count; n-- > 0;) {
        fem_tree_node *node = &tree.nodes[n];
        node->box = node->count ? fem_box_empty()
                                : fem_box_join(tree.nodes[node->first].box,
                                               tree.nodes[node->first + 1].box);
        for (uint32_t i = 0; i < node->count; i++)
            node->box = fem_box_join(node->box, boxes[tree.items[node->first + i]]);
    }
    return tree;
}

void fem_tree_free(fem_tree *tree)
{
    free(tree->nodes);
    free(tree->items);
    *tree = (fem_tree){0};
}

void fem_tree_overlaps(const fem_tree *tree, fem_box box, fem_indices *found)
{
    uint32_t stack[FEM_TREE_DEPTH];
    stack[0] = 0;
    found->count = 0;
    for (size_t top = tree->node_count > 0; top > 0;) {
        const fem_tree_node *node = &tree->nodes[stack[--top]];
        if (!fem_box_overlap(node->box, box))
            continue;
        for (uint32_t i = 0; i < node->count; i++)
            FEM_PUSH(*found, tree->items[node->first + i]);
        if (node->count == 0) {
            stack[top++] = node->first + 1;
            stack[top++] = node->first;
        }
    }
}

static double box_gap_squared(const fem_box *box, fem_vec3 point)
{
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        double gap = point.at[i] - fem_clamp(point.at[i], box->low.at[i], box->high.at[i]);
        sum += gap * gap;
    }
    return sum;
}

uint32_t fem_tree_nearest(const fem_tree *tree, fem_vec3 point, double reach,
                          fem_tree_measure *measure, const void *context)
{
    uint32_t stack[FEM_TREE_DEPTH], best = FEM_NONE;
    double gaps[FEM_TREE_DEPTH], least = reach * reach;
    stack[0] = 0;
    gaps[0] = 0;
    for (size_t top = tree->node_count > 0; top > 0;) {
        const fem_tree_node *node = &tree->nodes[stack[--top]];
        if (gaps[top] > least)
            continue;
        for (uint32_t i = 0; i < node->count; i++) {
            uint32_t item = tree->items[node->first + i];
            double gap = measure(context, item, point);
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
