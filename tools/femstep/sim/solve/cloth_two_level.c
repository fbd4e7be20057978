#include "solve/cloth_two_level.h"

enum { FRESH_SOLVES = 15 }; /* after which the smoother is out of date */
enum { RANGE_NODES = 2 * SIM_BLOCK_NODES };

static void add_bending(void *context, uint32_t row, uint32_t column, fem_mat3 block)
{
    if (row == column)
        ((float *)context)[row] += (float)(fem_mat_trace(block) / 3);
}

/* `ends` groups the springs' ends, numbered 2 s and 2 s + 1, by node. */
static void list_incident(sim_cloth_two_level *levels, const fem_spring_network *network,
                          const fem_groups *ends, fem_pool *pool)
{
    size_t count = sim_ceil_div(network->node_count, FEM_LANES);
    uint32_t *starts = levels->incident_starts = FEM_TAKE(pool, uint32_t, count + 1);
    for (size_t n = 0; n < network->node_count; n++)
        starts[n / FEM_LANES + 1] = FEM_MAX(
            starts[n / FEM_LANES + 1], starts[n / FEM_LANES] + ends->start[n + 1] - ends->start[n]);
    levels->incident = FEM_TAKE(pool, sim_incident_springs, starts[count]);
    for (size_t n = 0; n < network->node_count; n++) {
        sim_incident_springs *incident = &levels->incident[starts[n / FEM_LANES]];
        size_t lane = n % FEM_LANES;
        for (size_t i = ends->start[n]; i < ends->start[n + 1]; i++, incident++) {
            const fem_spring *spring = &network->springs.items[ends->members[i] / 2];
            uint32_t other = incident->others[lane] = spring->nodes[1 - ends->members[i] % 2];
            incident->stiffness[lane] = spring->stiffness;
            incident->natural[lane] = (float)fem_distance(network->rest[n], network->rest[other]);
            incident->slack[lane] = spring->slack;
            incident->limit[lane] = spring->limit;
        }
    }
}

static void list_weights(sim_node_range *range, const sim_aggregates *aggregates, fem_pool *pool)
{
    const sim_aggregate_weights *nodes = aggregates->nodes + range->first;
    size_t count = 4 * (range->end - range->first);
    uint32_t *labels = FEM_NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        labels[i] = nodes[i / 4].weights[i % 4] > 0 ? nodes[i / 4].indices[i % 4] : FEM_NONE;
    fem_groups groups = fem_groups_by_label(labels, count, aggregates->size);
    size_t touched = 0;
    for (size_t p = 0; p < aggregates->size; p++)
        touched += groups.start[p + 1] > groups.start[p];
    range->indices = FEM_TAKE(pool, uint32_t, touched);
    range->starts = FEM_TAKE(pool, uint32_t, touched + 1);
    range->sums = FEM_TAKE(pool, fem_float4, touched);
    range->weights = FEM_TAKE(pool, sim_node_weight, groups.start[aggregates->size] + 3 * touched);
    for (uint32_t p = 0, at = 0; p < aggregates->size; p++) {
        if (groups.start[p + 1] == groups.start[p])
            continue;
        for (size_t k = groups.start[p]; k < groups.start[p + 1]; k++) {
            uint32_t i = groups.members[k];
            range->weights[at++] =
                (sim_node_weight){(uint32_t)range->first + i / 4, nodes[i / 4].weights[i % 4]};
        }
        while (at % 4 != 0)
            range->weights[at++].node = (uint32_t)range->first;
        range->indices[range->aggregate_count++] = p;
        range->starts[range->aggregate_count] = at;
    }
    fem_groups_free(&groups);
    fem_free(labels);
}

static void make_ranges(sim_cloth_two_level *levels, const fem_spring_network *network,
                        fem_pool *pool)
{
    uint32_t *labels = FEM_NEW(uint32_t, 2 * network->springs.count);
    for (size_t i = 0; i < 2 * network->springs.count; i++)
        labels[i] = network->springs.items[i / 2].nodes[i % 2];
    fem_groups ends = fem_groups_by_label(labels, 2 * network->springs.count, network->node_count);
    list_incident(levels, network, &ends, pool);
    levels->range_count = sim_ceil_div(network->node_count, RANGE_NODES);
    levels->ranges = FEM_TAKE(pool, sim_node_range, levels->range_count);
    for (size_t p = 0; p < levels->range_count; p++) {
        sim_node_range *range = &levels->ranges[p];
        range->first = p * RANGE_NODES;
        range->end = FEM_MIN(range->first + RANGE_NODES, network->node_count);
        range->limits =
            FEM_TAKE(pool, sim_limit_spring, ends.start[range->end] - ends.start[range->first]);
        list_weights(range, &levels->aggregates, pool);
    }
    fem_groups_free(&ends);
    fem_free(labels);
}

static bool overdue(const sim_flex *flex)
{
    return ((const sim_cloth_two_level *)flex->work.preconditioner->data)->solves > FRESH_SOLVES;
}

sim_preconditioner sim_cloth_two_level_new(sim_flex *flex)
{
    const fem_spring_network *network = flex->model->data;
    fem_pool *pool = &flex->pool;
    sim_cloth_two_level *levels = FEM_TAKE(pool, sim_cloth_two_level, 1);
    sim_aggregates *aggregates = &levels->aggregates;
    sim_aggregates_init(aggregates, network, pool);
    levels->springs = FEM_TAKE(pool, double, aggregates->matrix.value_count);
    levels->masses = FEM_TAKE(pool, double, aggregates->matrix.value_count);
    levels->bending = FEM_TAKE(pool, float, network->node_count);
    levels->values = FEM_TAKE(pool, double, aggregates->matrix.value_count);
    levels->rest = FEM_TAKE(pool, fem_float4, network->node_count);
    levels->smoother = FEM_TAKE(pool, fem_float4_mat3, network->node_count);
    for (size_t s = 0; s < network->springs.count; s++) {
        const fem_spring *spring = &network->springs.items[s];
        sim_aggregates_add_spring(aggregates, levels->springs, spring->nodes[0], spring->nodes[1],
                                  spring->stiffness);
    }
    for (uint32_t n = 0; n < network->node_count; n++) {
        levels->rest[n] = fem_float4_from(fem_sub(network->rest[n], network->rest[0]));
        sim_aggregates_add_diagonal(aggregates, levels->masses, n, flex->model->masses[n]);
    }
    make_ranges(levels, network, pool);
    fem_spring_network_stiffness(
        &(fem_spring_network){.rest = network->rest, .hinges = network->hinges}, NULL, add_bending,
        levels->bending);
    return (sim_preconditioner){NULL,
                                FEM_DISPATCH(sim_cloth_two_level_update),
                                overdue,
                                FEM_DISPATCH(sim_cloth_two_level_apply),
                                .min_inertia_share = SIM_MIN_INERTIA_SHARE,
                                .data = levels};
}
