#include "model/nodal.h"

#include "elements/node_rotation.h"
#include "model/flops.h"

#include <string.h>

typedef struct {
    sim_flex *flex;
    const fem_float4 *displacements;
} evaluation;

static void patch_task(void *context, size_t patch)
{
    const evaluation *work = context;
    sim_flex_evaluate(work->flex, patch, work->displacements);
}

void sim_nodal_evaluate(sim_flex *flex, const fem_float4 *displacements, const fem_threads *threads,
                        sim_stats *stats)
{
    fem_parallel_for(threads, flex->model->patch_count, patch_task,
                     &(evaluation){flex, displacements});
    stats->operations += (double)flex->model->tet_count * SIM_COST_FORCES;
}

double sim_nodal_energy(const sim_flex *flex, const fem_threads *threads)
{
    fem_pool pool = {0};
    sim_flex probe = *flex;
    probe.work.measures_energy = true;
    probe.work.patches = FEM_TAKE(&pool, sim_patch_result, flex->model->patch_count);
    probe.work.cell_stresses = FEM_TAKE(&pool, fem_lanes, flex->model->cell_batch_count);
    sim_nodal_evaluate(&probe, flex->state.u, threads, &(sim_stats){0});
    double energy = sim_flex_strain(&probe) / 2;
    fem_pool_free(&pool);
    return energy < 0 ? 0 : energy; /* by rounding */
}

void sim_nodal_gather(const sim_flex *flex, fem_float4 *gradient)
{
    const sim_flex_model *model = flex->model;
    memset(gradient, 0, model->row_count * sizeof *gradient);
    for (size_t slot = 0; slot < model->slot_count; slot++)
        gradient[model->slot_nodes[slot]] += flex->work.slot_gradients[slot];
}

static void remove_rigid_motion(const sim_piece *piece, fem_float4 *displacements)
{
    const sim_flex *flex = piece->flex;
    sim_spatial sum = {0};
    for (size_t b = 0; b < flex->model->block_count; b++) {
        fem_float4 linear = {0}, angular = {0};
        for (size_t n = flex->work.blocks[b].first; n < flex->work.blocks[b].end; n++) {
            fem_float4 weighted = flex->model->masses[n] * displacements[n];
            linear += weighted;
            angular += fem_float4_cross(flex->work.arms[n], weighted);
        }
        sum.linear = fem_add(sum.linear, fem_from_float4(linear));
        sum.angular = fem_add(sum.angular, fem_from_float4(angular));
    }
    sim_spatial rigid = sim_piece_rigid_part(piece, sum);
    fem_float4 shift = fem_float4_from(rigid.linear), turn = fem_float4_from(rigid.angular);
    for (size_t n = 0; n < flex->model->node_count; n++)
        displacements[n] -= shift + fem_float4_cross(turn, flex->work.arms[n]);
    for (size_t b = 0; b < flex->model->block_count; b++)
        sim_rotations_remove(flex, &flex->work.blocks[b], displacements, fem_from_float4(turn));
}

void sim_nodal_project(const sim_piece *piece, fem_float4 *displacements)
{
    const sim_flex *flex = piece->flex;
    sim_pins_project(flex, 0, flex->pin_count + flex->clamp_count, displacements);
    if (piece->motion_type == SIM_DYNAMIC)
        remove_rigid_motion(piece, displacements);
}

fem_mat3 sim_nodal_inertia(const sim_flex *flex)
{
    fem_mat3 second_moment = {0};
    for (size_t b = 0; b < flex->model->block_count; b++) {
        fem_float4_mat3 sum = {0};
        for (size_t n = flex->work.blocks[b].first; n < flex->work.blocks[b].end; n++) {
            fem_float4 arm = flex->model->rest[n] + flex->state.u[n];
            for (int i = 0; i < 3; i++)
                sum.column[i] += flex->model->masses[n] * arm[i] * arm;
        }
        second_moment = fem_mat_add_scaled(second_moment, 1, fem_mat_from_float4(&sum));
    }
    return sim_inertia_of(second_moment);
}

const fem_float4_mat3 **sim_nodal_pins(const sim_flex *flex, fem_pool *pool)
{
    const fem_float4_mat3 **free = FEM_TAKE(pool, const fem_float4_mat3 *, flex->model->node_count);
    for (size_t p = 0; p < flex->pin_count; p++)
        free[flex->pins[p].node] = &flex->pins[p].free;
    return free;
}

double sim_nodal_max_norm(const sim_flex *flex, const fem_float4 *vector)
{
    float largest = 0;
    fem_float4 sum = {0};
    for (size_t n = 0; n < flex->model->node_count; n++) {
        sum += vector[n];
        for (int i = 0; i < 3; i++)
            largest = FEM_MAX(largest, fabsf(vector[n][i]));
    }
    return isfinite(fem_float4_sum(sum)) ? largest : NAN;
}

double sim_nodal_dot(const sim_flex *flex, const fem_float4 *a, const fem_float4 *b)
{
    double total = 0;
    for (size_t k = 0; k < flex->model->block_count; k++) {
        fem_float4 sum = {0};
        for (size_t n = flex->work.blocks[k].first; n < flex->work.blocks[k].row_end; n++)
            sum += a[n] * b[n];
        total += fem_float4_sum(sum);
    }
    return total;
}
