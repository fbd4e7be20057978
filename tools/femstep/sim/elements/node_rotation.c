#include "elements/node_rotation.h"

#include "base/rotation.h"

/* |c|^2 at a little over half a revolution, so that a node which stays there is left alone. */
static const float WRAPS_AT = 20;

static float norm_factor(fem_float4 c)
{
    return 1 + fem_float4_sum(c * c) / 16;
}

fem_mat3 sim_rotation_matrix(fem_float4 c)
{
    double half = 0.5 / (1 + fem_dot(fem_from_float4(c), fem_from_float4(c)) / 16);
    return fem_rotation_from_quaternion(
        (double[4]){half * c[0], half * c[1], half * c[2], 4 * half - 1});
}

fem_float4 sim_rotation_vector(fem_mat3 rotation, fem_float4 near)
{
    double q[4];
    fem_rotation_to_quaternion(q, rotation);
    fem_vec3 axis = fem_vec(q[0], q[1], q[2]);
    bool opposed = fem_dot(axis, fem_from_float4(near)) / 2 + q[3] * (2 - norm_factor(near)) < 0;
    return fem_float4_from(
        fem_scale(axis, opposed && q[3] < 0.9 ? -4 / (1 - q[3]) : 4 / (1 + q[3])));
}

void sim_rotation_record(float turn[3], float rate[3], const sim_flex *flex, size_t node)
{
    fem_float4 c = flex->state.u[flex->model->node_count + node],
               d = flex->state.d[flex->model->node_count + node];
    float size = sqrtf(fem_float4_sum(c * c));
    if (size > 0 && flex->model->law->objective) {
        fem_float4 along = fem_float4_sum(c * d) / size * (c / size);
        float shrink = 4 * atanf(size / 4) / size;
        d = shrink * (d - along) + along / norm_factor(c);
        c *= shrink;
    }
    fem_to_floats(turn, fem_from_float4(c));
    fem_to_floats(rate, fem_from_float4(d));
}

fem_vec3 sim_rotations_torque(const sim_flex *flex, const sim_block *block,
                              const fem_float4 *vector)
{
    fem_float4 sum = {0};
    for (size_t n = block->end; n < block->row_end; n++)
        sum += sim_rotation_torque(flex->work.arms[n], vector[n]);
    return fem_from_float4(sum);
}

void sim_rotations_remove(const sim_flex *flex, const sim_block *block, fem_float4 *vector,
                          fem_vec3 turn)
{
    for (size_t n = block->end; n < block->row_end; n++)
        vector[n] -= sim_rotation_rate(flex->work.arms[n], fem_float4_from(turn));
}

void sim_rotations_reframe(sim_flex *flex, fem_mat3 turn)
{
    sim_flex_state *state = &flex->state;
    if (flex->model->row_count == flex->model->node_count || !flex->model->law->objective)
        return;
    fem_mat3 back = fem_mat_transpose(turn);
    fem_float4_mat3 rotate_back = fem_float4_mat_from(back);
    for (size_t n = flex->model->node_count; n < flex->model->row_count; n++) {
        fem_float4 c = state->u[n];
        fem_float4 spin = sim_rotation_torque(c, state->d[n]) / (norm_factor(c) * norm_factor(c));
        state->u[n] = sim_rotation_vector(fem_mat_mul(back, sim_rotation_matrix(c)), c);
        state->d[n] = sim_rotation_rate(state->u[n], fem_float4_apply(&rotate_back, spin));
    }
}

void sim_rotations_remove_spin(sim_flex *flex, fem_vec3 spin)
{
    for (size_t n = flex->model->node_count; n < flex->model->row_count; n++)
        flex->state.d[n] -= sim_rotation_rate(flex->state.u[n], fem_float4_from(spin));
}

/* The other vector for the same rotation is -16 c / |c|^2. Converts c and its rate to that. */
static void wrap(fem_float4 *c, fem_float4 *rate)
{
    float square = fem_float4_sum(*c * *c);
    *rate = -16 / square * (*rate - 2 * fem_float4_sum(*c * *rate) / square * *c);
    *c *= -16 / square;
}

void sim_rotations_wrap(sim_flex *flex)
{
    sim_flex_state *state = &flex->state;
    const sim_flex_model *model = flex->model;
    for (size_t n = model->node_count; n < model->row_count && model->law->objective; n++) {
        float now = fem_float4_sum(state->u[n] * state->u[n]),
              ahead = fem_float4_sum(state->z[n] * state->z[n]);
        if (ahead < WRAPS_AT && now < 2 * WRAPS_AT)
            continue;
        /* The other vector of one that is far behind would overflow. */
        if (now < WRAPS_AT / 2)
            state->u[n] = state->z[n];
        else if (ahead < WRAPS_AT / 2)
            state->z[n] = state->u[n];
        wrap(&state->u[n], &state->d[n]);
        wrap(&state->z[n], &state->trend[n]);
    }
}

bool sim_rotations_overflow(const sim_flex *flex)
{
    const float limit = 8; /* 254 degrees */
    for (size_t n = flex->model->node_count; n < flex->model->row_count; n++)
        if (fem_float4_sum(flex->state.u[n] * flex->state.u[n]) > limit * limit)
            return flex->work.law->objective;
    return false;
}
