#include "solve/passes.h"

#include "elements/node_rotation.h"
#include "elements/pressure_load.h"
#include "solve/preconditioner.h"

#include <string.h>

/* A block's part of a vector, two nodes at a time. */
FEM_INLINE fem_lanes *pairs_of(fem_float4 *vector, const sim_block *block)
{
    return (fem_lanes *)(vector + block->first);
}

FEM_INLINE size_t pair_count(const sim_block *block)
{
    return (block->row_end - block->first + 1) / 2;
}

static double dot(fem_float4 *a, fem_float4 *b, const sim_block *block)
{
    const fem_lanes *left = pairs_of(a, block), *right = pairs_of(b, block);
    fem_lanes sums[4] = {{0}};
    size_t count = pair_count(block), i = 0;
    for (; i + 4 <= count; i += 4) {
        FEM_UNROLL
        for (size_t k = 0; k < 4; k++)
            sums[k] = fem_mad(left[i + k], right[i + k], sums[k]);
    }
    for (; i < count; i++)
        sums[0] = fem_mad(left[i], right[i], sums[0]);
    return fem_lanes_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/* `masses` is NULL for a vector of forces. */
FEM_INLINE void sum_rigid_part(const sim_flex *flex, sim_block *block, const fem_float4 *vector,
                               const float *masses)
{
    fem_float4 linear = {0}, angular = {0};
    for (size_t n = block->first; n < block->end; n++) {
        fem_float4 value = vector[n];
        if (masses)
            value *= masses[n];
        linear += value;
        angular += fem_float4_cross(flex->work.arms[n], value);
    }
    block->sum = (sim_spatial){fem_from_float4(linear), fem_from_float4(angular)};
    if (!masses && block->end < block->row_end)
        block->sum.angular = fem_add(block->sum.angular, sim_rotations_torque(flex, block, vector));
}

FEM_INLINE void remove_rigid_part(const sim_flex *flex, const sim_block *block, fem_float4 *vector,
                                  const float *masses, const sim_spatial *rigid)
{
    fem_float4 linear = fem_float4_from(rigid->linear), angular = fem_float4_from(rigid->angular);
    for (size_t n = block->first; n < block->end; n++)
        vector[n] = fem_float4_add_scaled(vector[n], masses ? -masses[n] : -1,
                                          linear + fem_float4_cross(angular, flex->work.arms[n]));
    if (!masses && block->end < block->row_end)
        sim_rotations_remove(flex, block, vector, rigid->angular);
}

void FEM_VARIANT(sim_pass_gather)(sim_flex *flex, sim_block *block, const sim_lbfgs_step *iteration,
                                  const sim_spatial *rigid)
{
    const fem_float4 *z = flex->state.z, *target = flex->work.target, *base = flex->work.base,
                     *forces = flex->work.contact_forces;
    const float *masses = flex->model->masses;
    fem_float4 *gradient = flex->work.gradient, motion = {0};
    float inertia = (float)flex->work.inertia;
    for (size_t n = block->first, end = block->row_end; n < end; n++) {
        fem_float4 weight = fem_float4_all(inertia * masses[n]), moved = z[n] - base[n];
        gradient[n] = fem_float4_mad(weight, z[n] - target[n], -forces[n]);
        motion += weight * moved * moved;
    }
    block->kinetic = fem_float4_sum(motion);
    for (size_t n = block->first; n < block->end && flex->tie_count > 0; n++)
        gradient[n] += flex->work.tie_gradients[n];
    for (size_t n = block->first; n < block->end && sim_pressure_is_implicit(flex); n++)
        gradient[n] -= fem_float4_from(flex->pressure->forces[n]);

    const uint32_t *start = flex->model->block_slots.start + block->first / SIM_BLOCK_NODES;
    const uint32_t *slots = flex->model->block_slots.members, *slot_nodes = flex->model->slot_nodes;
    const fem_float4 *slot_gradients = flex->work.slot_gradients;
    for (size_t i = start[0], end = start[1]; i < end; i++)
        gradient[slot_nodes[slots[i]]] += slot_gradients[slots[i]];
    sim_pins_project(flex, block->first_pin, block->end_pin, gradient);
    if (rigid)
        sum_rigid_part(flex, block, gradient, NULL);
    else
        FEM_VARIANT(sim_pass_restrict)(flex, block, iteration, NULL);
}

void FEM_VARIANT(sim_pass_restrict)(sim_flex *flex, sim_block *block,
                                    const sim_lbfgs_step *iteration, const sim_spatial *rigid)
{
    sim_flex_work *work = &flex->work;
    if (rigid)
        remove_rigid_part(flex, block, work->gradient, flex->model->masses, rigid);
    block->dots.direction = iteration->stepped ? dot(work->gradient, work->direction, block) : 0;
    block->dots.last_scaled =
        iteration->stepped ? dot(work->gradient, work->last_scaled, block) : 0;
    for (size_t i = 0; i < iteration->history; i++) {
        block->dots.steps[i] = dot(work->gradient, work->steps[i], block);
        block->dots.changes[i] = dot(work->gradient, work->changes[i], block);
    }
    if (work->preconditioner->restrict_block)
        work->preconditioner->restrict_block(flex, block);
}

void FEM_VARIANT(sim_pass_prolong)(sim_flex *flex, sim_block *block,
                                   const sim_lbfgs_step *iteration, const sim_spatial *rigid)
{
    (void)iteration;
    if (flex->work.preconditioner->prolong_block)
        flex->work.preconditioner->prolong_block(flex, block);
    sim_pins_project(flex, block->first_pin, block->end_pin, flex->work.scaled);
    block->dots.scaled = dot(flex->work.gradient, flex->work.scaled, block);
    if (rigid)
        sum_rigid_part(flex, block, flex->work.scaled, flex->model->masses);
}

void FEM_VARIANT(sim_pass_advance)(sim_flex *flex, sim_block *block,
                                   const sim_lbfgs_step *iteration, const sim_spatial *rigid)
{
    sim_flex_work *work = &flex->work;
    if (rigid)
        remove_rigid_part(flex, block, work->scaled, NULL, rigid);
    /* What is not needed again goes to scratch, which stays in the cache. */
    fem_lanes scratch[SIM_BLOCK_NODES];
    fem_lanes *last = pairs_of(work->direction, block),
              *direction = iteration->closing ? scratch : last;
    fem_lanes *scaled = pairs_of(work->scaled, block),
              *last_scaled = pairs_of(work->last_scaled, block);
    fem_lanes of_scaled = fem_lanes_all(iteration->of_scaled);
    size_t count = pair_count(block), newest = iteration->newest;
    if (newest < SIM_HISTORY) {
        fem_lanes *step = iteration->closing ? scratch : pairs_of(work->steps[newest], block);
        fem_lanes *change = iteration->closing ? scratch : pairs_of(work->changes[newest], block);
        fem_lanes length = fem_lanes_all(iteration->step_length),
                  of_step = fem_lanes_all(iteration->of_steps[newest]),
                  of_change = fem_lanes_all(iteration->of_changes[newest]);
        for (size_t i = 0; i < count; i++) {
            fem_lanes moved = length * last[i], changed = scaled[i] - last_scaled[i];
            step[i] = moved;
            change[i] = changed;
            direction[i] =
                fem_mad(of_step, moved, fem_mad(of_change, changed, of_scaled * scaled[i]));
        }
    } else {
        for (size_t i = 0; i < count; i++)
            direction[i] = of_scaled * scaled[i];
    }
    if (!iteration->closing)
        memcpy(last_scaled, scaled, count * sizeof *scaled);
    for (size_t h = 0; h < iteration->history; h++) {
        const fem_lanes *step = pairs_of(work->steps[h], block),
                        *change = pairs_of(work->changes[h], block);
        fem_lanes of_step = fem_lanes_all(iteration->of_steps[h]),
                  of_change = fem_lanes_all(iteration->of_changes[h]);
        for (size_t i = 0; i < count && h != newest; i++)
            direction[i] = fem_mad(of_step, step[i], fem_mad(of_change, change[i], direction[i]));
    }
    fem_lanes *z = pairs_of(flex->state.z, block);
    for (size_t i = 0; i < count; i++)
        z[i] += direction[i];
}

void FEM_VARIANT(sim_pass_backtrack)(sim_flex *flex, sim_block *block,
                                     const sim_lbfgs_step *iteration, const sim_spatial *rigid)
{
    (void)rigid;
    for (size_t n = block->first; n < block->row_end; n++)
        flex->state.z[n] = fem_float4_add_scaled(flex->state.z[n], iteration->step_length,
                                                 flex->work.direction[n]);
}
