#include "solve/smoother.h"

#include "elements/slivers.h"

/* It suffices up to this ratio of a node's stiffness to that of the softest motion. */
static const double MAX_CONDITION = 50;
static const sim_smoother_weights ALONE = {1.8F, 1};

sim_smoother sim_smoother_new(sim_flex *flex)
{
    size_t count = flex->model->node_count;
    return (sim_smoother){FEM_TAKE(&flex->pool, fem_float4_mat3, count),
                          .in_contact.items = FEM_TAKE(&flex->pool, uint32_t, count)};
}

bool sim_smoother_suffices(const sim_flex *flex, double inertia)
{
    return flex->work.distorted && flex->pin_count + flex->tie_count == 0 &&
           flex->model->stiffness <
               MAX_CONDITION * (inertia + flex->work.slowest * flex->work.slowest);
}

static fem_float4_mat3 smooth_node(const sim_flex *flex, size_t node, sim_smoother_weights weights,
                                   fem_float4_mat3 block)
{
    const sim_flex_model *model = flex->model;
    fem_float4 *columns = block.column;
    for (int j = 0; j < 3; j++)
        columns[j] += weights.stiffness * model->diagonal[node].column[j];
    float mean = (columns[0][0] + columns[1][1] + columns[2][2]) / 3;
    float floor = weights.stiffness * sim_node_floor(flex, node, SIM_STIFFNESS_FLOOR) +
                  weights.inertia * sim_node_floor(flex, node, SIM_MASS_FLOOR);
    /* The last term keeps a block definite despite rounding. */
    float added = FEM_MAX(weights.inertia * model->masses[node], floor - mean) + 3e-4F * mean,
          scale = 1 / (mean + added);
    for (int j = 0; j < 3; j++) {
        columns[j][j] += added;
        columns[j] *= scale;
    }
    fem_float4_mat3 inverse;
    for (int j = 0; j < 3; j++)
        inverse.column[j] = fem_float4_cross(columns[(j + 1) % 3], columns[(j + 2) % 3]);
    scale /= fem_float4_sum(inverse.column[0] * columns[0]);
    for (int j = 0; j < 3; j++)
        inverse.column[j] *= scale;
    return inverse;
}

typedef struct {
    sim_smoother *smoother;
    const sim_flex *flex;
    const sim_hessian_blocks *hessian;
    const fem_float4_mat3 *rotations;
    const uint32_t *owners;
} update;

static void free_task(void *context, size_t task)
{
    const update *job = context;
    const sim_block *block = &job->flex->work.blocks[task];
    for (size_t node = block->first; node < block->end; node++)
        job->smoother->blocks[node] =
            smooth_node(job->flex, node, job->smoother->weights, (fem_float4_mat3){0});
}

static void contact_task(void *context, size_t task)
{
    const update *job = context;
    size_t end = FEM_MIN((task + 1) * SIM_BLOCK_NODES, job->hessian->count);
    for (size_t i = task * SIM_BLOCK_NODES; i < end; i++) {
        uint32_t node = job->smoother->in_contact.items[i] = job->hessian->items[i].node;
        const fem_float4_mat3 *turn = &job->rotations[job->owners ? job->owners[node] : node];
        fem_float4_mat3 block = fem_float4_mat_from(job->hessian->items[i].fine), at_rest;
        for (int j = 0; j < 3; j++)
            at_rest.column[j] =
                fem_float4_apply_transposed(turn, fem_float4_apply(&block, turn->column[j]));
        job->smoother->blocks[node] = smooth_node(job->flex, node, job->smoother->weights, at_rest);
    }
}

void sim_smoother_update(sim_smoother *smoother, const sim_flex *flex, double inertia,
                         sim_smoother_weights weights, const sim_hessian_blocks *hessian,
                         const fem_float4_mat3 *rotations, const uint32_t *owners,
                         const fem_threads *threads)
{
    weights = sim_smoother_suffices(flex, inertia) ? ALONE : weights;
    weights.inertia *= (float)inertia;
    bool all = smoother->weights.inertia != weights.inertia ||
               smoother->weights.stiffness != weights.stiffness ||
               smoother->distorted != flex->work.distorted;
    smoother->weights = weights;
    smoother->distorted = flex->work.distorted;
    update job = {smoother, flex, hessian, rotations, owners};
    if (all)
        fem_parallel_for(threads, flex->model->block_count, free_task, &job);
    for (size_t i = 0; i < smoother->in_contact.count && !all; i++) {
        uint32_t node = smoother->in_contact.items[i];
        if (!sim_hessian_block_of(hessian, flex, node))
            smoother->blocks[node] = smooth_node(flex, node, weights, (fem_float4_mat3){0});
    }
    smoother->in_contact.count = hessian->count;
    fem_parallel_for(threads, sim_ceil_div(hessian->count, SIM_BLOCK_NODES), contact_task, &job);
}
