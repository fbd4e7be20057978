#include "constraint/decoupled_rows.h"

/* How far each contact's nodes have moved, in the solid's axes. */
FEM_INLINE void read_nodes(fem_lanes moved[4], const sim_decoupled_batch *batch,
                           const sim_flex *flex, int width)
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
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        moved[i] = fem_lanes_join(sums[i], sums[i + 4]);
    fem_lanes_transpose(moved);
}

/* The normal impulse pushes, and the tangential one stays inside the cone that it allows. */
FEM_INLINE void find_impulses(fem_lanes impulse[4], const sim_decoupled_batch *batch,
                              const sim_flex *flex, int width)
{
    fem_lanes moved[4], give = batch->mass * (float)-flex->work.rate;
    read_nodes(moved, batch, flex, width);
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        const fem_lanes *axis = batch->axes.at[i];
        fem_lanes along =
            fem_mad(axis[0], moved[0], fem_mad(axis[1], moved[1], axis[2] * moved[2]));
        impulse[i] = fem_mad(give, along, batch->unmoved[i]);
    }
    impulse[3] = fem_lanes_all(0);
    fem_lane_mask pushes = impulse[0] > 0;
    fem_lanes bound = batch->friction * impulse[0];
    fem_lanes size = fem_lanes_sqrt(impulse[1] * impulse[1] + impulse[2] * impulse[2]);
    fem_lanes share = fem_lanes_select(size > bound, bound / size, fem_lanes_all(1));
    impulse[1] *= share;
    impulse[2] *= share;
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        impulse[i] = fem_lanes_select(pushes, impulse[i], impulse[3]);
}

FEM_INLINE void split_lanes(fem_float4 quads[FEM_LANES], fem_lanes vector[4])
{
    fem_lanes_transpose(vector);
    FEM_UNROLL
    for (int i = 0; i < 4; i++) {
        quads[i] = fem_lanes_low(vector[i]);
        quads[i + 4] = fem_lanes_high(vector[i]);
    }
}

FEM_INLINE void respond(sim_decoupled_batch *batch, float per_time, int width)
{
    const sim_flex *flex = batch->solver_body->piece->flex;
    fem_lanes impulse[4], push[4] = {{0}};
    find_impulses(impulse, batch, flex, width);
    uint32_t pressing = fem_lanes_bits(impulse[0] > 0), loaded = 0;
    fem_lanes bound = SIM_STICKING_SHARE * batch->friction * impulse[0];
    uint32_t stuck =
        fem_lanes_bits(impulse[1] * impulse[1] + impulse[2] * impulse[2] < bound * bound);
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        fem_lanes force = per_time * (impulse[i] - batch->spent[i]);
        batch->impulse[i] = impulse[i];
        loaded |= fem_lanes_bits(force != 0);
        FEM_UNROLL
        for (int j = 0; j < 3; j++)
            push[j] = fem_mad(batch->axes.at[i][j], force, push[j]);
    }
    fem_float4 pushes[FEM_LANES], *sums = flex->work.contact_forces;
    split_lanes(pushes, push);
    for (uint32_t lanes = loaded; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        const float *weights = (const float *)&batch->weights[lane];
        FEM_UNROLL
        for (int k = 0; k < width; k++) {
            fem_float4 *sum = &sums[batch->nodes[lane][k]];
            *sum = fem_float4_add_scaled(*sum, weights[k], pushes[lane]);
        }
    }
    batch->pressing = pressing;
    batch->stuck = pressing & stuck;
    if (loaded && !batch->folds && !batch->solver_body->pushed)
        batch->solver_body->pushed = true;
}

void FEM_VARIANT(sim_decoupled_respond)(const sim_decoupled_rows *lone, float per_time)
{
    for (size_t b = 0; b < lone->count; b++)
        if (lone->batches[b].width == 1)
            respond(&lone->batches[b], per_time, 1);
        else
            respond(&lone->batches[b], per_time, SIM_DECOUPLED_NODES);
}
