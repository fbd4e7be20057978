#include "constraint/decoupled_rows.h"

/* How far each contact's nodes have moved, in the flex's axes. */
FEM_INLINE sim_lanes_vec3 read_nodes(const sim_decoupled_batch *batch, const sim_flex *flex,
                                     int width)
{
    const fem_float4 *z = flex->state.z, *base = flex->work.base;
    fem_float4 sums[FEM_LANES] = {{0}};
    FEM_UNROLL
    for (int lane = 0; lane < FEM_LANES; lane++) {
        const float *weights = (const float *)&batch->weights[lane];
        FEM_UNROLL
        for (int k = 0; k < width; k++) {
            uint32_t node = batch->nodes[lane][k];
            sums[lane] = fem_float4_add_scaled(sums[lane], weights[k], z[node] - base[node]);
        }
    }
    return sim_lanes_from_float4(sums);
}

/* Projects on the friction cone: normal >= 0, and |tangential| <= friction * normal. */
FEM_INLINE void find_impulses(fem_lanes impulse[3], sim_decoupled_batch *batch,
                              const sim_flex *flex, int width)
{
    fem_lanes gain = batch->mass * (float)-flex->work.rate;
    sim_lanes_vec3 moved = read_nodes(batch, flex, width);
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        impulse[i] =
            fem_mad(gain, sim_lanes_inner(batch->axes.at[i], moved.at), batch->free_impulse[i]);
    impulse[0] = fem_lanes_min(impulse[0], batch->max_normal);
    fem_lane_mask active = FEM_COMPARE(impulse[0], >, 0);
    fem_lanes bound = batch->friction * impulse[0];
    fem_lanes size = fem_lanes_sqrt(impulse[1] * impulse[1] + impulse[2] * impulse[2]);
    fem_lanes share = fem_lanes_select(FEM_COMPARE(size, >, bound), bound / size, fem_lanes_all(1));
    batch->friction_scale = share;
    impulse[1] *= share;
    impulse[2] *= share;
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        impulse[i] = fem_lanes_select(active, impulse[i], fem_lanes_all(0));
}

FEM_INLINE void solve_batch(sim_decoupled_batch *batch, float per_time, int width)
{
    sim_flex *flex = batch->solver_body->flex;
    fem_lanes impulse[3], local[3] = {{0}};
    find_impulses(impulse, batch, flex, width);
    uint32_t active = fem_lanes_bits(FEM_COMPARE(impulse[0], >, 0)), loaded = 0;
    fem_lanes bound = SIM_STICKING_SHARE * batch->friction * impulse[0];
    uint32_t sticking = fem_lanes_bits(
        FEM_COMPARE(impulse[1] * impulse[1] + impulse[2] * impulse[2], <, bound * bound));
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        fem_lanes force = per_time * (impulse[i] - batch->spent[i]);
        batch->impulse[i] = impulse[i];
        loaded |= fem_lanes_bits(FEM_COMPARE(force, !=, 0));
        FEM_UNROLL
        for (int j = 0; j < 3; j++)
            local[j] = fem_mad(batch->axes.at[i][j], force, local[j]);
    }
    fem_float4 forces[FEM_LANES], *sums = flex->work.contact_forces;
    sim_lanes_to_float4(forces, local);
    for (uint32_t lanes = loaded; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        const float *weights = (const float *)&batch->weights[lane];
        FEM_UNROLL
        for (int k = 0; k < width; k++) {
            fem_float4 *sum = &sums[batch->nodes[lane][k]];
            *sum = fem_float4_add_scaled(*sum, weights[k], forces[lane]);
        }
    }
    batch->active = active;
    batch->sticking = active & sticking;
    if (loaded && !batch->is_self && !batch->solver_body->pushed)
        batch->solver_body->pushed = true;
}

void FEM_VARIANT(sim_decoupled_solve)(sim_decoupled_rows *decoupled, float per_time)
{
    for (size_t b = 0; b < decoupled->count; b++)
        if (decoupled->batches[b].width == 1)
            solve_batch(&decoupled->batches[b], per_time, 1);
        else
            solve_batch(&decoupled->batches[b], per_time, SIM_DECOUPLED_NODES);
}
