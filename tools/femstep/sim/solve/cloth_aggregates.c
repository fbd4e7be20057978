#include "solve/cloth_aggregates.h"

#include "mechanics/sparse/dissect.h"

#include <string.h>

/* Lists the nodes by their distance from `seed`, in a graph that is connected. */
static void spread(uint32_t *order, const fem_groups *graph, size_t count, uint32_t seed)
{
    bool *seen = FEM_NEW(bool, count);
    order[0] = seed;
    seen[seed] = true;
    for (size_t next = 0, end = 1; next < end; next++)
        for (size_t i = graph->start[order[next]]; i < graph->start[order[next] + 1]; i++)
            if (!seen[graph->members[i]]) {
                seen[graph->members[i]] = true;
                order[end++] = graph->members[i];
            }
    fem_free(seen);
}

/* A patch is a node and its neighbours; a node that is left over joins a neighbour's. They are made
 * from one end to the other, which keeps the rows short. Returns each node's. */
static uint32_t *find_patches(sim_aggregates *patchwork, const fem_groups *graph, size_t count)
{
    uint32_t *order = FEM_NEW(uint32_t, count), *labels = FEM_NEW(uint32_t, count);
    spread(order, graph, count, 0);
    spread(order, graph, count, order[count - 1]);
    memset(labels, 0xff, count * sizeof *labels);
    for (size_t k = 0; k < count; k++) {
        const uint32_t *start = graph->start + order[k];
        bool is_free = labels[order[k]] == FEM_NONE;
        for (size_t i = start[0]; i < start[1] && is_free; i++)
            is_free = labels[graph->members[i]] == FEM_NONE;
        for (size_t i = start[0]; i < start[1] && is_free; i++)
            labels[graph->members[i]] = (uint32_t)patchwork->size;
        if (is_free)
            labels[order[k]] = (uint32_t)patchwork->size++;
    }
    uint32_t *joined = fem_copy(labels, count, sizeof *labels);
    for (size_t n = 0; n < count; n++)
        for (size_t i = graph->start[n]; i < graph->start[n + 1] && joined[n] == FEM_NONE; i++)
            joined[n] = labels[graph->members[i]];
    fem_free(labels);
    fem_free(order);
    return joined;
}

/* The node and its neighbours each give their patch a vote. */
static sim_aggregate_weights stitch(const fem_groups *graph, const uint32_t *labels, uint32_t node)
{
    uint32_t own = labels[node];
    sim_aggregate_weights made = {{1}, {own, own, own, own}};
    float total = 1;
    for (size_t i = graph->start[node]; i < graph->start[node + 1]; i++) {
        int k = 0;
        while (k < 4 && made.weights[k] > 0 && made.patches[k] != labels[graph->members[i]])
            k++;
        if (k == 4)
            continue;
        made.patches[k] = labels[graph->members[i]];
        made.weights[k]++;
        total++;
    }
    for (int k = 0; k < 4; k++)
        made.weights[k] /= total;
    return made;
}

static void shape_rows(sim_aggregates *patchwork, const fem_spring_network *web, fem_pool *pool)
{
    patchwork->panel_count = (patchwork->size + FEM_LANES - 1) / FEM_LANES;
    sim_panel *panels = patchwork->panels = FEM_TAKE(pool, sim_panel, patchwork->panel_count);
    for (size_t p = 0; p < patchwork->panel_count; p++)
        panels[p].first = FEM_LANES * p;
    for (size_t s = 0; s < web->springs.count; s++) {
        const uint32_t *ends = web->springs.items[s].nodes;
        uint32_t low = FEM_NONE;
        for (int i = 0; i < 8; i++)
            low = FEM_MIN(low, patchwork->nodes[ends[i / 4]].patches[i % 4]);
        for (int i = 0; i < 8; i++) {
            sim_panel *panel = &panels[patchwork->nodes[ends[i / 4]].patches[i % 4] / FEM_LANES];
            panel->first = FEM_MIN(panel->first, low - low % FEM_LANES);
        }
    }
    size_t columns = 0;
    for (size_t p = 0; p < patchwork->panel_count; p++) {
        panels[p].origin = columns - panels[p].first;
        columns += FEM_LANES * (p + 1) - panels[p].first;
    }
    patchwork->value_count = FEM_LANES * columns;
    patchwork->factor = FEM_TAKE(pool, fem_lanes, columns);
    patchwork->transposed = FEM_TAKE(pool, fem_lanes, columns);
}

void sim_aggregates_init(sim_aggregates *patchwork, const fem_spring_network *web, fem_pool *pool)
{
    uint32_t(*pairs)[2] = fem_alloc(web->springs.count, sizeof *pairs);
    for (size_t s = 0; s < web->springs.count; s++)
        memcpy(pairs[s], web->springs.items[s].nodes, sizeof *pairs);
    fem_groups graph =
        fem_graph_of_groups((const uint32_t *)pairs, 2, web->springs.count, web->node_count);
    fem_free(pairs);
    *patchwork = (sim_aggregates){.nodes = FEM_TAKE(pool, sim_aggregate_weights, web->node_count)};
    uint32_t *labels = find_patches(patchwork, &graph, web->node_count);
    for (uint32_t n = 0; n < web->node_count; n++)
        patchwork->nodes[n] = stitch(&graph, labels, n);
    fem_free(labels);
    fem_groups_free(&graph);
    shape_rows(patchwork, web, pool);
    patchwork->vector = FEM_TAKE(pool, fem_float4, FEM_LANES * patchwork->panel_count);
    patchwork->lanes = FEM_TAKE(pool, sim_patch_lanes, patchwork->panel_count);
}

static double *entry_of(const sim_aggregates *patchwork, double *values, size_t a, size_t b)
{
    size_t row = FEM_MAX(a, b), origin = patchwork->panels[row / FEM_LANES].origin;
    return &values[FEM_LANES * (origin + FEM_MIN(a, b)) + row % FEM_LANES];
}

void sim_aggregates_ground(const sim_aggregates *patchwork, double *values, uint32_t node,
                           double stiffness)
{
    const sim_aggregate_weights *own = &patchwork->nodes[node];
    FEM_UNROLL
    for (int i = 0; i < 4; i++) {
        FEM_UNROLL
        for (int j = 0; j <= i; j++)
            *entry_of(patchwork, values, own->patches[i], own->patches[j]) +=
                stiffness * own->weights[i] * own->weights[j];
    }
}

void sim_aggregates_add(const sim_aggregates *patchwork, double *values, uint32_t a, uint32_t b,
                        double stiffness)
{
    uint32_t patches[8];
    double weights[8];
    size_t count = 0;
    for (int i = 0; i < 8; i++) {
        const sim_aggregate_weights *node = &patchwork->nodes[i < 4 ? a : b];
        size_t at = 0;
        while (at < count && patches[at] != node->patches[i % 4])
            at++;
        if (at == count)
            weights[count++] = 0;
        patches[at] = node->patches[i % 4];
        weights[at] += i < 4 ? node->weights[i] : -node->weights[i - 4];
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            *entry_of(patchwork, values, patches[i], patches[j]) +=
                stiffness * weights[i] * weights[j];
}
