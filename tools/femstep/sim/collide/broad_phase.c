/* A binary BVH over the shapes, rebuilt at each call by midpoint splits, then tested against
 * itself. The cost is O(n log n) for any mix of sizes. */
#include "collide/broad_phase.h"

#include "collide/narrow_phase.h"

/* Past this depth the shapes are halved by count, which bounds the recursion. */
enum { MAX_SPATIAL_DEPTH = 40 };

enum { SHAPES_PER_TASK = 100 };

static sim_broad_node leaf_of(const sim_shape *shape, uint32_t index, double step)
{
    fem_aabb local = sim_shape_aabb(shape);
    fem_vec3 centre = shape->origin, half = local.high;
    if (shape->kind != SIM_SHAPE_SPHERE) {
        double radius = sim_shape_radius(shape), swing = fem_length(shape->spin) * step * radius;
        fem_vec3 offset = fem_mat_apply(shape->rotation, fem_aabb_centre(local));
        fem_vec3 extent =
            sim_rotated_extent(&shape->rotation, fem_scale(fem_aabb_size(local), 0.5));
        for (int k = 0; k < 3; k++) {
            double low = fem_max(offset.at[k] - extent.at[k] - swing, -radius);
            double high = fem_min(offset.at[k] + extent.at[k] + swing, radius);
            centre.at[k] += (low + high) / 2;
            half.at[k] = (high - low) / 2;
        }
    }
    half = fem_add(half, sim_vec_all(shape->margin + SIM_SLOP));
    fem_vec3 later = fem_add_scaled(centre, step, shape->velocity);
    return (sim_broad_node){sim_aabb_about(centre, half),
                            sim_aabb_about(later, half),
                            {index, FEM_NONE},
                            shape->passive,
                            shape->vertices ? 0 : shape->skip_group};
}

/* Puts the leaves on the low side of the middle first, and returns how many they are. */
static size_t partition(const sim_broad_node *nodes, uint64_t *leaves, size_t count)
{
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < count; i++)
        sim_aabb_include(&box, fem_aabb_centre(nodes[leaves[i]].start));
    int axis = sim_aabb_longest_axis(box);
    double twice_middle = box.low.at[axis] + box.high.at[axis];
    size_t low = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t leaf = leaves[i];
        leaves[i] = leaves[low];
        leaves[low] = leaf;
        low += nodes[leaf].start.low.at[axis] + nodes[leaf].start.high.at[axis] < twice_middle;
    }
    return low;
}

static uint32_t build(sim_broad_phase *broad, uint64_t *leaves, size_t count, int depth)
{
    if (count == 1)
        return (uint32_t)leaves[0];
    size_t low = depth < MAX_SPATIAL_DEPTH ? partition(broad->nodes.items, leaves, count) : 0;
    if (low == 0 || low == count)
        low = count / 2;
    uint32_t first = build(broad, leaves, low, depth + 1);
    uint32_t second = build(broad, leaves + low, count - low, depth + 1);
    const sim_broad_node *a = &broad->nodes.items[first], *b = &broad->nodes.items[second];
    fem_aabb start = fem_aabb_union(a->start, b->start), end = fem_aabb_union(a->end, b->end);
    sim_broad_node node = {start,
                           end,
                           {first, second},
                           a->passive && b->passive,
                           a->skip_group == b->skip_group ? a->skip_group : 0};
    FEM_PUSH(broad->nodes, node);
    return (uint32_t)broad->nodes.count - 1;
}

static bool overlap(const sim_broad_node *a, const sim_broad_node *b)
{
    if ((a->passive && b->passive) || (a->skip_group != 0 && a->skip_group == b->skip_group))
        return false;
    double apart = -1;
    for (int k = 0; k < 3; k++) {
        apart = fem_max(apart, fem_min(a->start.low.at[k] - b->start.high.at[k],
                                       a->end.low.at[k] - b->end.high.at[k]));
        apart = fem_max(apart, fem_min(b->start.low.at[k] - a->start.high.at[k],
                                       b->end.low.at[k] - a->end.high.at[k]));
    }
    return apart <= 0;
}

/* Whether the swept bounding spheres stay apart. AABBs fit round or rotated shapes loosely. */
static bool spheres_miss(const sim_shape *a, const sim_shape *b, double step)
{
    fem_vec3 apart = fem_sub(a->origin, b->origin);
    fem_vec3 travel = fem_scale(fem_sub(a->velocity, b->velocity), step);
    double closing = -fem_dot(apart, travel);
    if (closing > 0)
        apart = fem_add_scaled(apart, fem_min(closing / fem_dot(travel, travel), 1), travel);
    double range = sim_shape_radius(a) + sim_shape_radius(b) + a->margin + b->margin + 2 * SIM_SLOP;
    return fem_dot(apart, apart) > range * range;
}

static void add_pair(sim_pair_keys *keys, uint32_t a, uint32_t b)
{
    FEM_PUSH(*keys, (uint64_t)FEM_MIN(a, b) << 32 | FEM_MAX(a, b));
}

static double perimeter(const sim_broad_node *node)
{
    fem_vec3 size = fem_aabb_size(node->start);
    return node->children[1] == FEM_NONE ? -1 : size.x + size.y + size.z;
}

typedef struct {
    sim_broad_phase *broad;
    const sim_shape *shapes;
    double step;
    size_t leaf_count, task_count;
} pairing;

static void pair_across(sim_pair_keys *keys, const pairing *job, const sim_broad_node *a,
                        const sim_broad_node *b)
{
    if (a->children[1] == FEM_NONE && b->children[1] == FEM_NONE) {
        if (!spheres_miss(&job->shapes[a->children[0]], &job->shapes[b->children[0]], job->step))
            add_pair(keys, a->children[0], b->children[0]);
        return;
    }
    bool open_a = b->children[1] == FEM_NONE || perimeter(a) > perimeter(b);
    for (int k = 0; k < 2; k++) {
        const sim_broad_node *child = &job->broad->nodes.items[(open_a ? a : b)->children[k]];
        if (overlap(child, open_a ? b : a))
            pair_across(keys, job, child, open_a ? b : a);
    }
}

/* Pairs the two children of each inner node. The tasks take those in turn. */
static void pairing_task(void *context, size_t task)
{
    const pairing *job = context;
    const sim_broad_node *nodes = job->broad->nodes.items;
    sim_pair_keys keys = job->broad->found[task];
    keys.count = 0;
    for (size_t i = job->leaf_count + task; i < job->broad->nodes.count; i += job->task_count)
        if (overlap(&nodes[nodes[i].children[0]], &nodes[nodes[i].children[1]]))
            pair_across(&keys, job, &nodes[nodes[i].children[0]], &nodes[nodes[i].children[1]]);
    job->broad->found[task] = keys;
}

static void pair_with_floor(sim_broad_phase *broad, const sim_shape *floor, uint32_t index,
                            size_t leaf_count, double step)
{
    double top = floor->origin.y + floor->margin + fem_max(floor->velocity.y * step, 0);
    for (size_t i = 0; i < leaf_count; i++) {
        const sim_broad_node *leaf = &broad->nodes.items[i];
        if (fem_min(leaf->start.low.y, leaf->end.low.y) <= top &&
            !(leaf->passive && floor->passive))
            add_pair(&broad->keys, index, leaf->children[0]);
    }
}

/* Omits empty meshes, and shapes that a failed step has left at infinity or NaN. */
static void make_leaves(sim_broad_phase *broad, const sim_shape *shapes, size_t shape_count,
                        double step)
{
    broad->nodes.count = broad->keys.count = broad->pairs.count = 0;
    for (uint32_t i = 0; i < shape_count; i++) {
        const sim_shape *shape = &shapes[i];
        if (shape->kind == SIM_SHAPE_FLOOR ||
            (shape->kind == SIM_SHAPE_MESH && shape->collider->triangle_count == 0))
            continue;
        sim_broad_node leaf = leaf_of(shape, i, step);
        fem_vec3 sum = fem_add(fem_add(leaf.end.low, leaf.end.high), shape->spin);
        if (shape->kind == SIM_SHAPE_MESH)
            sum = fem_add(sum, shape->collider->centroid);
        if (!isfinite(sum.x + sum.y + sum.z))
            continue;
        FEM_PUSH(broad->pairs, broad->nodes.count);
        FEM_PUSH(broad->nodes, leaf);
        if (shape->vertices && shape->collider->may_fold && !shape->passive)
            add_pair(&broad->keys, i, i);
    }
}

void sim_broad_phase_find(sim_broad_phase *broad, const sim_shape *shapes, size_t shape_count,
                          double step, const fem_threads *threads)
{
    make_leaves(broad, shapes, shape_count, step);
    size_t leaf_count = broad->nodes.count;
    if (leaf_count > 0)
        build(broad, broad->pairs.items, leaf_count, 0);
    pairing job = {broad, shapes, step, leaf_count,
                   FEM_MIN(1 + leaf_count / SHAPES_PER_TASK, SIM_BROAD_TASKS)};
    fem_parallel_for(threads, job.task_count, pairing_task, &job);
    for (size_t t = 0; t < job.task_count; t++)
        for (size_t i = 0; i < broad->found[t].count; i++)
            FEM_PUSH(broad->keys, broad->found[t].items[i]);
    for (uint32_t i = 0; i < shape_count; i++)
        if (shapes[i].kind == SIM_SHAPE_FLOOR)
            pair_with_floor(broad, &shapes[i], i, leaf_count, step);

    uint32_t *order = fem_order_by_key(broad->keys.items, broad->keys.count);
    broad->pairs.count = 0;
    for (size_t i = 0; i < broad->keys.count; i++)
        FEM_PUSH(broad->pairs, broad->keys.items[order[i]]);
    fem_free(order);
}

void sim_broad_phase_free(sim_broad_phase *broad)
{
    fem_free(broad->nodes.items);
    for (size_t t = 0; t < SIM_BROAD_TASKS; t++)
        fem_free(broad->found[t].items);
    fem_free(broad->keys.items);
    fem_free(broad->pairs.items);
}
