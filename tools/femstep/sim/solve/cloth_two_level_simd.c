#include "solve/cloth_two_level.h"

#include <string.h>

/* A spring is taken to resist this share of its stiffness sideways, as it will once it has turned a
 * little; and to be stretched further by AHEAD of its limit, so that this is no surprise. */
static const float ACROSS = 0.02F, AHEAD = 0.1F;

/* The coarse solve adds to the smoother, which therefore goes only part of the way. */
static const float SMOOTHER_SHARE = 0.6F;

/* Of a tie's stiffness, summed over the axes, this acts on the patches in every direction. */
static const double TIE_SHARE = 0.5;

static const fem_float4 UNIT[3] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};

typedef struct {
    sim_cloth_two_level *limp;
    sim_flex *flex;
    double inertia;
    const sim_hessian_blocks *ties;
} job;

FEM_INLINE void gather(fem_lanes out[4], const fem_float4 *values, const uint32_t nodes[FEM_LANES])
{
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        out[i] = fem_lanes_join(values[nodes[i]], values[nodes[i + 4]]);
}

/* Eight nodes, at rest and displaced, two to a vector. */
typedef struct {
    fem_lanes places[4], moves[4];
} hub;

/* Adds the springs to their nodes' blocks, and returns what their limits add to their stiffness. */
FEM_INLINE fem_lanes add_spokes(fem_lanes blocks[3][4], const job *j, const hub *own,
                                const sim_cloth_two_level_spokes *spokes)
{
    const fem_lanes zero = {0}, one = fem_lanes_all(1);
    fem_lanes span[4], moves[4];
    gather(span, j->limp->places, spokes->others);
    gather(moves, j->flex->state.z, spokes->others);
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        span[i] = (span[i] - own->places[i]) + (moves[i] - own->moves[i]);
    fem_lanes_transpose(span);
    fem_lanes length = fem_lanes_sqrt(span[0] * span[0] + span[1] * span[1] + span[2] * span[2]) +
                       (1e-9F * spokes->natural + 1e-30F);
    fem_lanes per_length = 1 / length, extension = length - spokes->natural - spokes->slack;
    fem_lanes most = spokes->limit * spokes->natural, range = (1 - FEM_LIMIT_ONSET) * most;
    fem_lanes part = fem_lanes_min(1 + (extension + AHEAD * most - most) / range, one);
    part = fem_lanes_select(most > 0, fem_lanes_max(part, zero), zero);
    fem_lanes added = 2 * FEM_LIMIT_STIFFENING / (1 - FEM_LIMIT_ONSET) * spokes->stiffness * part;
    fem_lanes tension =
        spokes->stiffness * fem_lanes_max(extension, zero) + added * part * range / 2;
    fem_lanes across = ACROSS * spokes->stiffness + tension * per_length;
    fem_lanes along = (spokes->stiffness + added) * per_length * per_length;
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        blocks[i][i] += across;
        FEM_UNROLL
        for (int k = 0; k <= i; k++)
            blocks[i][k] = fem_mad(along * span[i], span[k], blocks[i][k]);
    }
    return added;
}

/* Sets the smoother of up to eight nodes to their own blocks, and lists their struts. */
static void sum_blocks(const job *j, sim_cloth_two_level_part *part, size_t first)
{
    const sim_cloth_two_level *limp = j->limp;
    uint32_t nodes[FEM_LANES];
    for (size_t lane = 0; lane < FEM_LANES; lane++)
        nodes[lane] = (uint32_t)FEM_MIN(first + lane, part->end - 1);
    hub own;
    gather(own.places, limp->places, nodes);
    gather(own.moves, j->flex->state.z, nodes);
    fem_lanes blocks[3][4] = {{{0}}};
    const uint32_t *start = limp->spoke_starts + first / FEM_LANES;
    for (size_t s = start[0]; s < start[1]; s++) {
        const sim_cloth_two_level_spokes *spokes = &limp->spokes[s];
        fem_lanes added = add_spokes(blocks, j, &own, spokes);
        for (uint32_t lanes = fem_lanes_bits(added > 0); lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            if (nodes[lane] < spokes->others[lane])
                part->struts[part->strut_count++] =
                    (sim_cloth_two_level_strut){{nodes[lane], spokes->others[lane]}, added[lane]};
        }
    }
    blocks[0][1] = blocks[1][0];
    blocks[0][2] = blocks[2][0];
    blocks[1][2] = blocks[2][1];
    for (int i = 0; i < 3; i++)
        fem_lanes_transpose(blocks[i]);
    for (size_t n = first; n < FEM_MIN(first + FEM_LANES, part->end); n++) {
        float alone = (float)j->inertia * j->flex->model->masses[n] + limp->bending[n];
        FEM_UNROLL
        for (int i = 0; i < 3; i++) {
            const fem_float4 *halves = (const fem_float4 *)&blocks[i][n % 4];
            limp->smoother[n].column[i] = halves[n / 4 % 2] + alone * UNIT[i];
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
    sim_cloth_two_level_part *part = &j->limp->parts[index];
    part->strut_count = 0;
    for (size_t n = part->first; n < part->end; n += FEM_LANES)
        sum_blocks(j, part, n);
}

static void finish_smoother(const job *j)
{
    fem_float4_mat3 *smoother = j->limp->smoother;
    for (size_t t = 0; t < j->ties->count; t++)
        for (int i = 0; i < 3; i++)
            smoother[j->ties->items[t].node].column[i] +=
                fem_float4_from(j->ties->items[t].fine.row[i]);
    for (size_t n = 0; n < j->flex->model->node_count; n++)
        invert(&smoother[n]);
}

static void factor_patches(const job *j)
{
    const sim_cloth_two_level *limp = j->limp;
    const sim_aggregates *patchwork = &limp->patchwork;
    const fem_double4 *springs = (const fem_double4 *)limp->springs,
                      *masses = (const fem_double4 *)limp->masses;
    for (size_t i = 0; i < patchwork->value_count / 4; i++)
        ((fem_double4 *)limp->values)[i] = springs[i] + j->inertia * masses[i];
    for (size_t p = 0; p < limp->part_count; p++)
        for (size_t s = 0; s < limp->parts[p].strut_count; s++) {
            const sim_cloth_two_level_strut *strut = &limp->parts[p].struts[s];
            sim_aggregates_add(patchwork, limp->values, strut->nodes[0], strut->nodes[1],
                               strut->stiffness);
        }
    for (size_t t = 0; t < j->ties->count; t++)
        sim_aggregates_ground(patchwork, limp->values, j->ties->items[t].node,
                              TIE_SHARE * fem_mat_trace(j->ties->items[t].smooth));
    FEM_VARIANT(sim_aggregates_factor)(patchwork, limp->values);
}

static void level_task(void *context, size_t index)
{
    if (index == 0)
        factor_patches(context);
    else
        finish_smoother(context);
}

bool FEM_VARIANT(sim_cloth_two_level_update)(sim_flex *flex, double inertia,
                                             const sim_hessian_blocks *ties,
                                             const fem_threads *threads)
{
    sim_cloth_two_level *limp = flex->work.preconditioner->data;
    job j = {limp, flex, inertia, ties};
    fem_parallel_for(threads, limp->part_count, smoother_task, &j);
    fem_parallel_for(limp->part_count > 1 ? threads : NULL, 2, level_task, &j);
    limp->solves = 0;
    return true;
}

static void restrict_task(void *context, size_t index)
{
    const job *j = context;
    const sim_cloth_two_level_part *part = &j->limp->parts[index];
    const fem_float4 *gradient = j->flex->work.gradient;
    const sim_cloth_two_level_share *shares = part->shares;
    for (size_t p = 0; p < part->patch_count; p++) {
        fem_float4 sums[4] = {{0}};
        for (size_t i = part->starts[p]; i < part->starts[p + 1]; i += 4) {
            FEM_UNROLL
            for (size_t k = 0; k < 4; k++)
                sums[k] = fem_float4_add_scaled(sums[k], shares[i + k].weight,
                                                gradient[shares[i + k].node]);
        }
        part->sums[p] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
}

static void prolong_task(void *context, size_t index)
{
    const job *j = context;
    const sim_cloth_two_level_part *part = &j->limp->parts[index];
    const fem_float4 *gradient = j->flex->work.gradient, *coarse = j->limp->patchwork.vector;
    const sim_aggregate_weights *nodes = j->limp->patchwork.nodes;
    const fem_float4_mat3 *smoother = j->limp->smoother;
    fem_float4 *scaled = j->flex->work.scaled;
    for (size_t n = part->first, end = part->end; n < end; n++) {
        fem_float4 sum = fem_float4_apply(&smoother[n], gradient[n]);
        FEM_UNROLL
        for (int k = 0; k < 4; k++)
            sum = fem_float4_add_scaled(sum, nodes[n].weights[k], coarse[nodes[n].patches[k]]);
        scaled[n] = sum;
    }
}

void FEM_VARIANT(sim_cloth_two_level_apply)(sim_flex *flex, const fem_threads *threads)
{
    sim_cloth_two_level *limp = flex->work.preconditioner->data;
    job j = {.limp = limp, .flex = flex};
    fem_parallel_for(threads, limp->part_count, restrict_task, &j);
    fem_float4 *coarse = limp->patchwork.vector;
    memset(coarse, 0, limp->patchwork.size * sizeof *coarse);
    for (const sim_cloth_two_level_part *part = limp->parts; part < limp->parts + limp->part_count;
         part++)
        for (size_t p = 0; p < part->patch_count; p++)
            coarse[part->patches[p]] += part->sums[p];
    FEM_VARIANT(sim_aggregates_solve)(&limp->patchwork);
    fem_parallel_for(threads, limp->part_count, prolong_task, &j);
    limp->solves++;
}
