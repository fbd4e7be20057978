#include "elements/node_rotation.h"

#include "base/rotation.h"

/* |c|^2 at a little over half a revolution, so that a node which stays there is left alone. */
static const float WRAPS_AT = 20;

static float stretch_of(fem_float4 c)
{
    return 1 + fem_float4_sum(c * c) / 16;
}

fem_mat3 sim_turn_matrix(fem_float4 c)
{
    double half = 0.5 / (1 + fem_dot(fem_from_float4(c), fem_from_float4(c)) / 16);
    return fem_rotation_from_quaternion(
        (double[4]){half * c[0], half * c[1], half * c[2], 4 * half - 1});
}

fem_float4 sim_turn_of(fem_mat3 rotation, fem_float4 near)
{
    double q[4];
    fem_rotation_to_quaternion(q, rotation);
    fem_vec3 axis = fem_vec(q[0], q[1], q[2]);
    bool opposed = fem_dot(axis, fem_from_float4(near)) / 2 + q[3] * (2 - stretch_of(near)) < 0;
    return fem_float4_from(
        fem_scale(axis, opposed && q[3] < 0.9 ? -4 / (1 - q[3]) : 4 / (1 + q[3])));
}

void sim_turn_record(float turn[3], float rate[3], const sim_flex *flex, size_t node)
{
    fem_float4 c = flex->state.u[flex->model->node_count + node],
               d = flex->state.d[flex->model->node_count + node];
    float size = sqrtf(fem_float4_sum(c * c));
    if (size > 0 && flex->model->law->objective) {
        fem_float4 along = fem_float4_sum(c * d) / size * (c / size);
        float shrink = 4 * atanf(size / 4) / size;
        d = shrink * (d - along) + along / stretch_of(c);
        c *= shrink;
    }
    fem_to_floats(turn, fem_from_float4(c));
    fem_to_floats(rate, fem_from_float4(d));
}

fem_vec3 sim_turns_torque(const sim_flex *flex, const sim_block *block, const fem_float4 *vector)
{
    fem_float4 sum = {0};
    for (size_t n = block->end; n < block->row_end; n++)
        sum += sim_turn_moment(flex->work.arms[n], vector[n]);
    return fem_from_float4(sum);
}

void sim_turns_remove(const sim_flex *flex, const sim_block *block, fem_float4 *vector,
                      fem_vec3 turn)
{
    for (size_t n = block->end; n < block->row_end; n++)
        vector[n] -= sim_turn_rate(flex->work.arms[n], fem_float4_from(turn));
}

void sim_turns_reframe(const sim_flex *flex, fem_mat3 turn)
{
    if (flex->model->row_count == flex->model->node_count || !flex->model->law->objective)
        return;
    fem_mat3 back = fem_mat_transpose(turn);
    fem_float4_mat3 turned = fem_float4_mat_from(back);
    for (size_t n = flex->model->node_count; n < flex->model->row_count; n++) {
        fem_float4 c = flex->state.u[n];
        fem_float4 spin = sim_turn_moment(c, flex->state.d[n]) / (stretch_of(c) * stretch_of(c));
        flex->state.u[n] = sim_turn_of(fem_mat_mul(back, sim_turn_matrix(c)), c);
        flex->state.d[n] = sim_turn_rate(flex->state.u[n], fem_float4_apply(&turned, spin));
    }
}

void sim_turns_hand_over(const sim_flex *flex, fem_vec3 spin)
{
    for (size_t n = flex->model->node_count; n < flex->model->row_count; n++)
        flex->state.d[n] -= sim_turn_rate(flex->state.u[n], fem_float4_from(spin));
}

/* The other vector for the same rotation is -16 c / |c|^2. Moves a rate of c over to it. */
static void wrap(fem_float4 *c, fem_float4 *rate)
{
    float square = fem_float4_sum(*c * *c);
    *rate = -16 / square * (*rate - 2 * fem_float4_sum(*c * *rate) / square * *c);
    *c *= -16 / square;
}

void sim_turns_wrap(const sim_flex *flex)
{
    for (size_t n = flex->model->node_count;
         n < flex->model->row_count && flex->model->law->objective; n++) {
        if (fem_float4_sum(flex->state.z[n] * flex->state.z[n]) < WRAPS_AT)
            continue;
        if (fem_float4_sum(flex->state.u[n] * flex->state.u[n]) < 1) /* it lags too far to follow */
            flex->state.u[n] = flex->state.z[n];
        wrap(&flex->state.u[n], &flex->state.d[n]);
        wrap(&flex->state.z[n], &flex->state.trend[n]);
    }
}
