#include "solve/cloth_two_level.h"

#include <string.h>

/* A spring gets this share of its stiffness transversely, as it will once it has rotated a little.
 * It is taken as stretched further by AHEAD of its strain limit, to anticipate that limit. */
static const float ACROSS = 0.02F, AHEAD = 0.1F;

/* The coarse solve adds to the smoother, which therefore goes only part of the way. */
static const float SMOOTHER_SHARE = 0.6F;

/* A contact block enters the isotropic coarse matrix as this share of its trace. */
static const double CONTACT_SHARE = 0.5;

static const fem_float4 UNIT[3] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};

typedef struct {
    sim_cloth_two_level *levels;
    sim_flex *flex;
    double inertia;
    const sim_hessian_blocks *hessian;
} job;

FEM_INLINE void gather(fem_lanes out[4], const fem_float4 *values, const uint32_t nodes[FEM_LANES])
{
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        out[i] = fem_lanes_join(values[nodes[i]], values[nodes[i + 4]]);
}

/* Eight nodes, at rest and displaced, two to a vector. */
typedef struct {
    fem_lanes rest[4], moves[4];
} node_lanes;

/* Adds the springs to their nodes' blocks, and returns what their limits add to their stiffness. */
FEM_INLINE fem_lanes add_springs(fem_lanes blocks[3][4], const job *j, const node_lanes *own,
                                 const sim_incident_springs *incident)
{
    const fem_lanes zero = {0}, one = fem_lanes_all(1);
    fem_lanes span[4], moves[4];
    gather(span, j->levels->rest, incident->others);
    gather(moves, j->flex->state.z, incident->others);
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        span[i] = (span[i] - own->rest[i]) + (moves[i] - own->moves[i]);
    fem_lanes_transpose(span);
    fem_lanes length = fem_lanes_sqrt(span[0] * span[0] + span[1] * span[1] + span[2] * span[2]) +
                       (1e-9F * incident->natural + 1e-30F);
    fem_lanes per_length = 1 / length, extension = length - incident->natural - incident->slack;
    fem_lanes maximum = incident->limit * incident->natural,
              range = (1 - FEM_LIMIT_ONSET) * maximum;
    fem_lanes ramp = fem_lanes_min(1 + (extension + AHEAD * maximum - maximum) / range, one);
    ramp = fem_lanes_select(FEM_COMPARE(maximum, >, 0), fem_lanes_max(ramp, zero), zero);
    fem_lanes added = 2 * FEM_LIMIT_STIFFENING / (1 - FEM_LIMIT_ONSET) * incident->stiffness * ramp;
    fem_lanes tension =
        incident->stiffness * fem_lanes_max(extension, zero) + added * ramp * range / 2;
    fem_lanes across = ACROSS * incident->stiffness + tension * per_length;
    fem_lanes along = (incident->stiffness + added) * per_length * per_length;
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        blocks[i][i] += across;
        FEM_UNROLL
        for (int k = 0; k <= i; k++)
            blocks[i][k] = fem_mad(along * span[i], span[k], blocks[i][k]);
    }
    return added;
}

/* Sets the smoother of up to eight nodes to their own blocks, and lists the springs that are at
 * their limit. */
static void sum_blocks(const job *j, sim_node_range *range, size_t first)
{
    sim_cloth_two_level *levels = j->levels;
    uint32_t nodes[FEM_LANES];
    for (size_t lane = 0; lane < FEM_LANES; lane++)
        nodes[lane] = (uint32_t)FEM_MIN(first + lane, range->end - 1);
    node_lanes own;
    gather(own.rest, levels->rest, nodes);
    gather(own.moves, j->flex->state.z, nodes);
    fem_lanes blocks[3][4] = {{{0}}};
    const uint32_t *start = levels->incident_starts + first / FEM_LANES;
    for (size_t s = start[0]; s < start[1]; s++) {
        const sim_incident_springs *incident = &levels->incident[s];
        fem_lanes added = add_springs(blocks, j, &own, incident);
        for (uint32_t lanes = fem_lanes_bits(FEM_COMPARE(added, >, 0)); lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            if (nodes[lane] < incident->others[lane])
                range->limits[range->limit_count++] =
                    (sim_limit_spring){{nodes[lane], incident->others[lane]}, added[lane]};
        }
    }
    blocks[0][1] = blocks[1][0];
    blocks[0][2] = blocks[2][0];
    blocks[1][2] = blocks[2][1];
    for (int i = 0; i < 3; i++)
        fem_lanes_transpose(blocks[i]);
    for (size_t n = first; n < FEM_MIN(first + FEM_LANES, range->end); n++) {
        float alone = (float)j->inertia * j->flex->model->masses[n] + levels->bending[n];
        FEM_UNROLL
        for (int i = 0; i < 3; i++) {
            const fem_float4 *halves = (const fem_float4 *)&blocks[i][n % 4];
            levels->smoother[n].column[i] = halves[n / 4 % 2] + alone * UNIT[i];
        }
    }
}

/* Of a symmetric block, scaled so that no product leaves the range of a float. */
FEM_INLINE void invert(fem_float4_mat3 *block)
{
    float scale = 1 / (block->column[0][0] + block->column[1][1] + block->column[2][2]);
    fem_float4 own[3];
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        own[i] = fem_float4_add_scaled(1e-4F * UNIT[i], scale, block->column[i]);
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        block->column[i] = fem_float4_cross(own[(i + 1) % 3], own[(i + 2) % 3]);
    scale *= SMOOTHER_SHARE / fem_float4_sum(own[0] * block->column[0]);
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        block->column[i] *= scale;
}

static void smoother_task(void *context, size_t index)
{
    const job *j = context;
    sim_node_range *range = &j->levels->ranges[index];
    range->limit_count = 0;
    for (size_t n = range->first; n < range->end; n += FEM_LANES)
        sum_blocks(j, range, n);
}

static void finish_smoother(const job *j)
{
    fem_float4_mat3 *smoother = j->levels->smoother;
    for (size_t t = 0; t < j->hessian->count; t++)
        for (int i = 0; i < 3; i++)
            smoother[j->hessian->items[t].node].column[i] +=
                fem_float4_from(j->hessian->items[t].fine.row[i]);
    for (size_t n = 0; n < j->flex->model->node_count; n++)
        invert(&smoother[n]);
}

static void factor_coarse(const job *j)
{
    sim_cloth_two_level *levels = j->levels;
    sim_aggregates *aggregates = &levels->aggregates;
    const fem_double4 *springs = (const fem_double4 *)levels->springs,
                      *masses = (const fem_double4 *)levels->masses;
    for (size_t i = 0; i < aggregates->matrix.value_count / 4; i++)
        ((fem_double4 *)levels->values)[i] = springs[i] + j->inertia * masses[i];
    for (size_t p = 0; p < levels->range_count; p++)
        for (size_t s = 0; s < levels->ranges[p].limit_count; s++) {
            const sim_limit_spring *limit = &levels->ranges[p].limits[s];
            sim_aggregates_add_spring(aggregates, levels->values, limit->nodes[0], limit->nodes[1],
                                      limit->stiffness);
        }
    for (size_t t = 0; t < j->hessian->count; t++)
        sim_aggregates_add_diagonal(aggregates, levels->values, j->hessian->items[t].node,
                                    CONTACT_SHARE * fem_mat_trace(j->hessian->items[t].coarse));
    FEM_VARIANT(sim_envelope_factor)(&aggregates->matrix, levels->values);
}

static void level_task(void *context, size_t index)
{
    if (index == 0)
        factor_coarse(context);
    else
        finish_smoother(context);
}

bool FEM_VARIANT(sim_cloth_two_level_update)(sim_flex *flex, double inertia,
                                             const sim_hessian_blocks *hessian,
                                             const fem_threads *threads)
{
    sim_cloth_two_level *levels = flex->work.preconditioner->data;
    job j = {levels, flex, inertia, hessian};
    fem_parallel_for(threads, levels->range_count, smoother_task, &j);
    fem_parallel_for(levels->range_count > 1 ? threads : NULL, 2, level_task, &j);
    levels->solves = 0;
    return true;
}

static void restrict_task(void *context, size_t index)
{
    const job *j = context;
    sim_node_range *range = &j->levels->ranges[index];
    const fem_float4 *gradient = j->flex->work.gradient;
    const sim_node_weight *weights = range->weights;
    for (size_t p = 0; p < range->aggregate_count; p++) {
        fem_float4 sums[4] = {{0}};
        for (size_t i = range->starts[p]; i < range->starts[p + 1]; i += 4) {
            FEM_UNROLL
            for (size_t k = 0; k < 4; k++)
                sums[k] = fem_float4_add_scaled(sums[k], weights[i + k].weight,
                                                gradient[weights[i + k].node]);
        }
        range->sums[p] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
}

static void prolong_task(void *context, size_t index)
{
    const job *j = context;
    const sim_node_range *range = &j->levels->ranges[index];
    const fem_float4 *gradient = j->flex->work.gradient, *coarse = j->levels->aggregates.vector;
    const sim_aggregate_weights *nodes = j->levels->aggregates.nodes;
    const fem_float4_mat3 *smoother = j->levels->smoother;
    fem_float4 *scaled = j->flex->work.scaled;
    for (size_t n = range->first, end = range->end; n < end; n++) {
        fem_float4 sum = fem_float4_apply(&smoother[n], gradient[n]);
        FEM_UNROLL
        for (int k = 0; k < 4; k++)
            sum = fem_float4_add_scaled(sum, nodes[n].weights[k], coarse[nodes[n].indices[k]]);
        scaled[n] = sum;
    }
}

void FEM_VARIANT(sim_cloth_two_level_apply)(sim_flex *flex, const fem_threads *threads)
{
    sim_cloth_two_level *levels = flex->work.preconditioner->data;
    job j = {.levels = levels, .flex = flex};
    fem_parallel_for(threads, levels->range_count, restrict_task, &j);
    fem_float4 *coarse = levels->aggregates.vector;
    memset(coarse, 0, FEM_LANES * levels->aggregates.matrix.panel_count * sizeof *coarse);
    for (const sim_node_range *range = levels->ranges; range < levels->ranges + levels->range_count;
         range++)
        for (size_t p = 0; p < range->aggregate_count; p++)
            coarse[range->indices[p]] += range->sums[p];
    FEM_VARIANT(sim_envelope_solve)(&levels->aggregates.matrix, coarse);
    fem_parallel_for(threads, levels->range_count, prolong_task, &j);
    levels->solves++;
}
