#include "mechanics/sparse/dissect.h"

#include "base/rotation.h"

#include <string.h>

enum { LEAF_NODES = 3, MAX_BINS = 128 };

/* Neither side of a cut has less than this share, which bounds the depth of the tree. */
static const double MIN_SIDE = 0.15;

fem_groups fem_graph_of_groups(const uint32_t *groups, size_t size, size_t group_count,
                               size_t node_count)
{
    fem_groups uses = fem_groups_by_label(groups, size * group_count, node_count);
    uint32_t *start = FEM_NEW(uint32_t, node_count + 1), *seen = FEM_NEW(uint32_t, node_count);
    fem_indices members = {0};
    FEM_RESERVE(members, 1);
    for (uint32_t n = 0; n < node_count; n++) {
        seen[n] = n + 1;
        for (size_t use = uses.start[n]; use < uses.start[n + 1]; use++)
            for (size_t i = 0; i < size; i++) {
                uint32_t other = groups[uses.members[use] / size * size + i];
                if (other != FEM_NONE && seen[other] != n + 1) {
                    seen[other] = n + 1;
                    FEM_PUSH(members, other);
                }
            }
        start[n + 1] = (uint32_t)members.count;
    }
    fem_free(seen);
    fem_groups_free(&uses);
    return (fem_groups){start, members.items};
}

typedef struct {
    const fem_groups *graph;
    const fem_vec3 *places;
    fem_dissection result;
    uint32_t *owners;      /* by node: which call of `split` has it */
    uint32_t calls;        /* so far */
    double *keys;          /* by node */
    uint8_t *bins, *sides; /* by node; a side is 0 or 1, or 2 in the separator */
    uint32_t *queue;
    double best; /* the score of the cut in `sides` */
} dissector;

/* The lowest and the highest bin among a node and its neighbours. */
static void bins_around(const dissector *work, uint32_t node, uint8_t range[2])
{
    range[0] = range[1] = work->bins[node];
    for (size_t i = work->graph->start[node]; i < work->graph->start[node + 1]; i++) {
        uint32_t other = work->graph->members[i];
        if (work->owners[other] == work->owners[node]) {
            range[0] = FEM_MIN(range[0], work->bins[other]);
            range[1] = FEM_MAX(range[1], work->bins[other]);
        }
    }
}

static size_t sort_into_bins(dissector *work, const uint32_t *nodes, size_t count)
{
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (size_t i = 0; i < count; i++) {
        low = fem_min(low, work->keys[nodes[i]]);
        high = fem_max(high, work->keys[nodes[i]]);
    }
    size_t bin_count = high > low && isfinite(high - low) ? FEM_MIN(count, MAX_BINS) : 0;
    for (size_t i = 0; i < count && bin_count > 0; i++)
        work->bins[nodes[i]] =
            (uint8_t)((work->keys[nodes[i]] - low) / (high - low) * ((double)bin_count - 0.01));
    return bin_count;
}

/* Tries every level of the keys. The separator is the nodes on one side that touch the other. */
static void try_keys(dissector *work, const uint32_t *nodes, size_t count)
{
    size_t bin_count = sort_into_bins(work, nodes, count), level = 0;
    int sizes[MAX_BINS] = {0}, changes[2][MAX_BINS + 1] = {{0}}, chosen = 0;
    uint8_t range[2];
    for (size_t i = 0; i < count && bin_count > 0; i++) {
        uint8_t bin = work->bins[nodes[i]];
        bins_around(work, nodes[i], range);
        sizes[bin]++;
        changes[0][bin + 1]++;
        changes[0][range[1] + 1]--;
        changes[1][range[0] + 1]++;
        changes[1][bin + 1]--;
    }
    double below = 0, cut[2] = {0, 0}, total = (double)count;
    for (size_t bin = 1; bin < bin_count; bin++) {
        below += sizes[bin - 1];
        for (int side = 0; side < 2; side++) {
            cut[side] += changes[side][bin];
            double own = side ? total - below : below, other = total - own;
            double score = (cut[side] + 0.1) / ((own - cut[side] + 0.1) * other);
            if (fem_min(own, other) >= MIN_SIDE * total && score < work->best) {
                work->best = score;
                level = bin;
                chosen = side;
            }
        }
    }
    for (size_t i = 0; i < count && level > 0; i++) {
        int side = work->bins[nodes[i]] >= level;
        bins_around(work, nodes[i], range);
        bool borders = range[0] < level && range[1] >= level;
        work->sides[nodes[i]] = (uint8_t)(side == chosen && borders ? 2 : side);
    }
}

/* Sets the keys to the breadth-first distance from `seed`, and returns the farthest node. */
static uint32_t measure_steps(dissector *work, const uint32_t *nodes, size_t count, uint32_t seed)
{
    for (size_t i = 0; i < count; i++)
        work->keys[nodes[i]] = -1;
    size_t reached = 1;
    work->queue[0] = seed;
    work->keys[seed] = 0;
    for (size_t next = 0; next < reached; next++) {
        uint32_t node = work->queue[next];
        for (size_t i = work->graph->start[node]; i < work->graph->start[node + 1]; i++) {
            uint32_t other = work->graph->members[i];
            if (work->owners[other] == work->owners[node] && work->keys[other] < 0) {
                work->keys[other] = work->keys[node] + 1;
                work->queue[reached++] = other;
            }
        }
    }
    return work->queue[reached - 1];
}

static void choose_cut(dissector *work, const uint32_t *nodes, size_t count)
{
    fem_vec3 origin = work->places[nodes[0]], mean = {0};
    fem_mat3 spread = {0}, axes[2] = {fem_mat_identity()};
    for (size_t i = 0; i < count; i++) {
        fem_vec3 arm = fem_sub(work->places[nodes[i]], origin);
        mean = fem_add_scaled(mean, 1 / (double)count, arm);
        spread = fem_mat_add_scaled(spread, 1 / (double)count, fem_mat_outer(arm, arm));
    }
    fem_mat_eigen(fem_mat_add_scaled(spread, -1, fem_mat_outer(mean, mean)), &axes[1]);
    work->best = HUGE_VAL;
    for (int a = 0; a < 5; a++) {
        for (size_t i = 0; i < count; i++)
            work->keys[nodes[i]] = fem_dot(axes[a / 3].row[a % 3], work->places[nodes[i]]);
        try_keys(work, nodes, count);
    }
    measure_steps(work, nodes, count, measure_steps(work, nodes, count, nodes[0]));
    try_keys(work, nodes, count);
    if (work->best < HUGE_VAL)
        return;
    for (size_t i = 0; i < count; i++)
        work->keys[nodes[i]] = (double)i;
    try_keys(work, nodes, count);
}

/* Orders a range of the nodes, and returns its place in the tree. */
// NOLINTNEXTLINE(misc-no-recursion): see MIN_SIDE
static uint32_t split(dissector *work, uint32_t first, uint32_t count)
{
    if (count == 0)
        return FEM_NONE;
    fem_dissection_node made = {first, count, {FEM_NONE, FEM_NONE}};
    uint32_t *nodes = work->result.order + first, sizes[3] = {0}, placed = 0;
    if (count > LEAF_NODES) {
        work->calls++;
        for (size_t i = 0; i < count; i++)
            work->owners[nodes[i]] = work->calls;
        choose_cut(work, nodes, count);
        for (int side = 0; side < 3; side++)
            for (size_t i = 0; i < count; i++)
                if (work->sides[nodes[i]] == side) {
                    work->queue[placed++] = nodes[i];
                    sizes[side]++;
                }
        memcpy(nodes, work->queue, count * sizeof *nodes);
        made.children[0] = split(work, first, sizes[0]);
        made.children[1] = split(work, first + sizes[0], sizes[1]);
        made.first = first + sizes[0] + sizes[1];
        made.count = sizes[2];
    }
    FEM_PUSH(work->result.tree, made);
    return (uint32_t)work->result.tree.count - 1;
}

fem_dissection fem_dissect(const fem_groups *graph, const fem_vec3 *places, size_t node_count)
{
    fem_pool pool = {0};
    dissector work = {graph,
                      places,
                      {.order = fem_sets_new(node_count)},
                      FEM_TAKE(&pool, uint32_t, node_count),
                      .keys = FEM_TAKE(&pool, double, node_count),
                      .bins = FEM_TAKE(&pool, uint8_t, node_count),
                      .sides = FEM_TAKE(&pool, uint8_t, node_count),
                      .queue = FEM_TAKE(&pool, uint32_t, node_count)};
    split(&work, 0, (uint32_t)node_count);
    fem_pool_free(&pool);
    return work.result;
}
