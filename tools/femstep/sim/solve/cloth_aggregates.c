#include "solve/cloth_aggregates.h"

#include "mechanics/sparse/dissect.h"

#include <string.h>

/* Lists the nodes of a connected graph in breadth-first order from `seed`. */
static void breadth_first(uint32_t *order, const fem_groups *graph, size_t count, uint32_t seed)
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

/* An aggregate is a node and its neighbours; a node that is left over joins a neighbour's. They are
 * made in breadth-first order, which keeps the envelope narrow. Returns each node's. */
static uint32_t *find_aggregates(sim_aggregates *aggregates, const fem_groups *graph, size_t count)
{
    uint32_t *order = FEM_NEW(uint32_t, count), *labels = FEM_NEW(uint32_t, count);
    breadth_first(order, graph, count, 0);
    breadth_first(order, graph, count, order[count - 1]);
    memset(labels, 0xff, count * sizeof *labels);
    for (size_t k = 0; k < count; k++) {
        const uint32_t *start = graph->start + order[k];
        bool is_free = labels[order[k]] == FEM_NONE;
        for (size_t i = start[0]; i < start[1] && is_free; i++)
            is_free = labels[graph->members[i]] == FEM_NONE;
        for (size_t i = start[0]; i < start[1] && is_free; i++)
            labels[graph->members[i]] = (uint32_t)aggregates->size;
        if (is_free)
            labels[order[k]] = (uint32_t)aggregates->size++;
    }
    uint32_t *joined = fem_copy(labels, count, sizeof *labels);
    for (size_t n = 0; n < count; n++)
        for (size_t i = graph->start[n]; i < graph->start[n + 1] && joined[n] == FEM_NONE; i++)
            joined[n] = labels[graph->members[i]];
    fem_free(labels);
    fem_free(order);
    return joined;
}

/* An aggregate's weight is the share of the node and its neighbours that belong to it. */
static sim_aggregate_weights weights_of(const fem_groups *graph, const uint32_t *labels,
                                        uint32_t node)
{
    uint32_t own = labels[node];
    sim_aggregate_weights made = {{1}, {own, own, own, own}};
    float total = 1;
    for (size_t i = graph->start[node]; i < graph->start[node + 1]; i++) {
        int k = 0;
        while (k < 4 && made.weights[k] > 0 && made.indices[k] != labels[graph->members[i]])
            k++;
        if (k == 4)
            continue;
        made.indices[k] = labels[graph->members[i]];
        made.weights[k]++;
        total++;
    }
    for (int k = 0; k < 4; k++)
        made.weights[k] /= total;
    return made;
}

static void shape_rows(sim_aggregates *aggregates, const fem_spring_network *network,
                       fem_pool *pool)
{
    sim_envelope *matrix = &aggregates->matrix;
    matrix->panel_count = sim_ceil_div(aggregates->size, FEM_LANES);
    sim_panel *panels = matrix->panels = FEM_TAKE(pool, sim_panel, matrix->panel_count);
    for (size_t p = 0; p < matrix->panel_count; p++)
        panels[p].first = FEM_LANES * p;
    for (size_t s = 0; s < network->springs.count; s++) {
        const uint32_t *ends = network->springs.items[s].nodes;
        uint32_t low = FEM_NONE;
        for (int i = 0; i < 8; i++)
            low = FEM_MIN(low, aggregates->nodes[ends[i / 4]].indices[i % 4]);
        for (int i = 0; i < 8; i++) {
            sim_panel *panel = &panels[aggregates->nodes[ends[i / 4]].indices[i % 4] / FEM_LANES];
            panel->first = FEM_MIN(panel->first, low - low % FEM_LANES);
        }
    }
    size_t columns = 0;
    for (size_t p = 0; p < matrix->panel_count; p++) {
        panels[p].origin = columns - panels[p].first;
        columns += FEM_LANES * (p + 1) - panels[p].first;
    }
    matrix->value_count = FEM_LANES * columns;
    matrix->factor = FEM_TAKE(pool, fem_lanes, columns);
    matrix->transposed = FEM_TAKE(pool, fem_lanes, columns);
    matrix->lanes = FEM_TAKE(pool, sim_lanes_vec3, matrix->panel_count);
}

void sim_aggregates_init(sim_aggregates *aggregates, const fem_spring_network *network,
                         fem_pool *pool)
{
    uint32_t(*pairs)[2] = fem_alloc(network->springs.count, sizeof *pairs);
    for (size_t s = 0; s < network->springs.count; s++)
        memcpy(pairs[s], network->springs.items[s].nodes, sizeof *pairs);
    fem_groups graph = fem_graph_of_groups((const uint32_t *)pairs, 2, network->springs.count,
                                           network->node_count);
    fem_free(pairs);
    *aggregates =
        (sim_aggregates){.nodes = FEM_TAKE(pool, sim_aggregate_weights, network->node_count)};
    uint32_t *labels = find_aggregates(aggregates, &graph, network->node_count);
    for (uint32_t n = 0; n < network->node_count; n++)
        aggregates->nodes[n] = weights_of(&graph, labels, n);
    fem_free(labels);
    fem_groups_free(&graph);
    shape_rows(aggregates, network, pool);
    aggregates->vector = FEM_TAKE(pool, fem_float4, FEM_LANES * aggregates->matrix.panel_count);
}

void sim_aggregates_add_diagonal(const sim_aggregates *aggregates, double *values, uint32_t node,
                                 double stiffness)
{
    const sim_aggregate_weights *own = &aggregates->nodes[node];
    FEM_UNROLL
    for (int i = 0; i < 4; i++) {
        FEM_UNROLL
        for (int j = 0; j <= i; j++)
            values[sim_envelope_at(&aggregates->matrix, own->indices[i], own->indices[j])] +=
                stiffness * own->weights[i] * own->weights[j];
    }
}

void sim_aggregates_add_spring(const sim_aggregates *aggregates, double *values, uint32_t a,
                               uint32_t b, double stiffness)
{
    uint32_t indices[8];
    double weights[8];
    size_t count = 0;
    for (int i = 0; i < 8; i++) {
        const sim_aggregate_weights *node = &aggregates->nodes[i < 4 ? a : b];
        size_t at = 0;
        while (at < count && indices[at] != node->indices[i % 4])
            at++;
        if (at == count)
            weights[count++] = 0;
        indices[at] = node->indices[i % 4];
        weights[at] += i < 4 ? node->weights[i] : -node->weights[i - 4];
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            values[sim_envelope_at(&aggregates->matrix, indices[i], indices[j])] +=
                stiffness * weights[i] * weights[j];
}
