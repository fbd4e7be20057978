#include "collide/bvh.h"

#include <float.h>

/* Widens a query by more than the rounding of its coordinates, and of the boxes', to floats. */
static const double ROUNDING = 4 * FLT_EPSILON;

typedef struct {
    float centre[3];
    uint32_t triangle;
} item;

/* Puts the `wanted` lowest along the longest axis first (Hoare's selection). */
static void split(item *items, size_t count, size_t wanted)
{
    if (wanted >= count || count <= 2)
        return;
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < count; i++)
        sim_aabb_include(&box, fem_from_floats(items[i].centre));
    int axis = sim_aabb_longest_axis(box);
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, goal = (ptrdiff_t)wanted;
    while (low < high) {
        float pivot = items[goal].centre[axis];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (items[i].centre[axis] < pivot)
                i++;
            while (pivot < items[j].centre[axis])
                j--;
            if (i <= j) {
                item swapped = items[i];
                items[i++] = items[j];
                items[j--] = swapped;
            }
        }
        low = j < goal ? i : low;
        high = goal < i ? j : high;
    }
}

/* About half, rounded to a multiple of four so that the lowest nodes are full. */
static size_t first_half(size_t count)
{
    return count <= 4 ? count : (count + 7) / 8 * 4;
}

static uint32_t build_node(sim_bvh *tree, item *items, size_t count)
{
    uint32_t index = (uint32_t)tree->count;
    FEM_PUSH(*tree, (sim_bvh_node){.children = {FEM_NONE, FEM_NONE, FEM_NONE, FEM_NONE}});
    if (count <= 4) {
        for (size_t k = 0; k < count; k++)
            tree->items[index].children[k] = items[k].triangle | SIM_BVH_LEAF;
        return index;
    }
    size_t half = first_half(count);
    size_t starts[5] = {0, first_half(half), half, half + first_half(count - half), count};
    split(items, count, half);
    split(items, half, starts[1]);
    split(items + half, count - half, starts[3] - half);
    for (int k = 0; k < 4; k++) {
        size_t size = starts[k + 1] - starts[k];
        if (size == 0)
            continue;
        uint32_t child = size == 1 ? items[starts[k]].triangle | SIM_BVH_LEAF
                                   : build_node(tree, items + starts[k], size);
        tree->items[index].children[k] = child;
    }
    return index;
}

void sim_bvh_build(sim_bvh *tree, const fem_vec3 *points, const uint32_t (*triangles)[3],
                   size_t triangle_count)
{
    item *items = FEM_NEW(item, triangle_count);
    for (uint32_t t = 0; t < triangle_count; t++) {
        fem_aabb box = fem_aabb_empty();
        for (int k = 0; k < 3; k++)
            sim_aabb_include(&box, points[triangles[t][k]]);
        fem_to_floats(items[t].centre, fem_aabb_centre(box));
        items[t].triangle = t;
    }
    tree->count = 0;
    FEM_RESERVE(*tree, triangle_count / 2 + 1);
    build_node(tree, items, triangle_count);
    fem_free(items);
}

static void fit_to_triangle(sim_bvh_node *node, int lane, const fem_vec3 *points,
                            const fem_vec3 *moves, const uint32_t corners[3])
{
    for (int axis = 0; axis < 3; axis++) {
        double low = HUGE_VAL, high = -HUGE_VAL;
        for (int k = 0; k < 3; k++) {
            double from = points[corners[k]].at[axis];
            double to = moves ? from + moves[corners[k]].at[axis] : from;
            low = fem_min(low, fem_min(from, to));
            high = fem_max(high, fem_max(from, to));
        }
        node->low[axis][lane] = (float)low;
        node->high[axis][lane] = (float)high;
    }
}

static void fit_to_node(sim_bvh_node *node, int lane, const sim_bvh_node *child)
{
    for (int axis = 0; axis < 3; axis++) {
        sim_floats4 low = child->low[axis], high = child->high[axis];
        node->low[axis][lane] = FEM_MIN(FEM_MIN(low[0], low[1]), FEM_MIN(low[2], low[3]));
        node->high[axis][lane] = FEM_MAX(FEM_MAX(high[0], high[1]), FEM_MAX(high[2], high[3]));
    }
}

void sim_bvh_fit(sim_bvh *tree, const fem_vec3 *points, const fem_vec3 *moves,
                 const uint32_t (*triangles)[3])
{
    for (size_t i = tree->count; i-- > 0;) {
        sim_bvh_node *node = &tree->items[i];
        for (int lane = 0; lane < 4; lane++) {
            uint32_t child = node->children[lane];
            if (child == FEM_NONE)
                for (int axis = 0; axis < 3; axis++)
                    node->high[axis][lane] = -(node->low[axis][lane] = INFINITY);
            else if (child & SIM_BVH_LEAF)
                fit_to_triangle(node, lane, points, moves, triangles[child & ~SIM_BVH_LEAF]);
            else
                fit_to_node(node, lane, &tree->items[child]);
        }
    }
}

/* A sweep in single precision. */
typedef struct {
    float low[3], high[3];       /* around the whole path */
    float centre[3], half[3];    /* at the start */
    float travel[3], lengths[3]; /* lengths = |travel| */
    bool diagonal;               /* the swept volume fills little of its AABB */
} float_sweep;

static float_sweep float_sweep_of(const sim_sweep *sweep)
{
    float_sweep p;
    int long_axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        double centre = sweep->centre.at[axis], travel = sweep->travel.at[axis];
        double half = sweep->half_size.at[axis];
        half += ROUNDING * (fabs(centre) + fabs(travel) + half);
        p.low[axis] = (float)(centre + fem_min(travel, 0) - half);
        p.high[axis] = (float)(centre + fem_max(travel, 0) + half);
        p.centre[axis] = (float)centre;
        p.half[axis] = (float)half;
        p.travel[axis] = (float)travel;
        p.lengths[axis] = fabsf(p.travel[axis]);
        long_axes += fabs(travel) > 4 * half;
    }
    p.diagonal = long_axes > 1;
    return p;
}

/* Tests the separating axes travel x e_i, for each coordinate axis e_i. */
static sim_flags4 overlaps_sweep(const sim_bvh_node *node, const float_sweep *p)
{
    sim_floats4 offset[3], half[3];
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = (node->low[axis] + node->high[axis]) * 0.5F - p->centre[axis];
        half[axis] = (node->high[axis] - node->low[axis]) * 0.5F + p->half[axis];
    }
    sim_flags4 near = {-1, -1, -1, -1};
    for (int i = 0, j = 2; i < 3; j = i++) {
        sim_floats4 apart = offset[i] * p->travel[j] - offset[j] * p->travel[i];
        sim_floats4 width = half[i] * p->lengths[j] + half[j] * p->lengths[i];
        near &= (apart <= width) & (-apart <= width);
    }
    return near;
}

void sim_bvh_find(const sim_bvh *tree, const sim_sweep *sweep, fem_indices *found)
{
    float_sweep p = float_sweep_of(sweep);
    FEM_RESERVE(*found, 4 * tree->count + 1);
    uint32_t stack[SIM_BVH_STACK], *triangles = found->items;
    size_t pending = 1, count = 0;
    stack[0] = 0;
    while (pending > 0) {
        const sim_bvh_node *node = &tree->items[stack[--pending]];
        sim_flags4 overlaps = (node->low[0] <= p.high[0]) & (node->high[0] >= p.low[0]) &
                              (node->low[1] <= p.high[1]) & (node->high[1] >= p.low[1]) &
                              (node->low[2] <= p.high[2]) & (node->high[2] >= p.low[2]);
        if (p.diagonal)
            overlaps &= overlaps_sweep(node, &p);
            /* Written without branches, which would be mispredicted half the time. */
#pragma GCC unroll 4
        for (int lane = 0; lane < 4; lane++) {
            uint32_t child = node->children[lane], leaf = child >> 31;
            uint32_t hit = (uint32_t)overlaps[lane] & (child != FEM_NONE);
            stack[pending] = child;
            pending += hit & ~leaf;
            triangles[count] = child & ~SIM_BVH_LEAF;
            count += hit & leaf;
        }
    }
    found->count = count;
}
