#include "elasticity/turns.h"

#include "base/rotation.h"

/* |c|^2 at a little over half a revolution, so that a node which stays there is left alone. */
static const float WRAPS_AT = 20;

static float stretch_of(fem_float4 c)
{
    return 1 + fem_float4_sum(c * c) / 16;
}

fem_mat3 fem_turn_matrix(fem_float4 c)
{
    double half = 0.5 / (1 + fem_dot(fem_from_float4(c), fem_from_float4(c)) / 16);
    return fem_rotation_from_quaternion(
        (double[4]){half * c[0], half * c[1], half * c[2], 4 * half - 1});
}

fem_float4 fem_turn_of(fem_mat3 rotation, fem_float4 near)
{
    double q[4];
    fem_rotation_to_quaternion(q, rotation);
    fem_vec3 axis = fem_vec(q[0], q[1], q[2]);
    bool opposed = fem_dot(axis, fem_from_float4(near)) / 2 + q[3] * (2 - stretch_of(near)) < 0;
    return fem_float4_from(
        fem_scale(axis, opposed && q[3] < 0.9 ? -4 / (1 - q[3]) : 4 / (1 + q[3])));
}

void fem_turn_record(float turn[3], float rate[3], const fem_solid *solid, size_t node)
{
    fem_float4 c = solid->u[solid->node_count + node], d = solid->d[solid->node_count + node];
    float size = sqrtf(fem_float4_sum(c * c));
    if (size > 0 && solid->elements.law->objective) {
        fem_float4 along = fem_float4_sum(c * d) / size * (c / size);
        float shrink = 4 * atanf(size / 4) / size;
        d = shrink * (d - along) + along / stretch_of(c);
        c *= shrink;
    }
    fem_to_floats(turn, fem_from_float4(c));
    fem_to_floats(rate, fem_from_float4(d));
}

fem_vec3 fem_turns_torque(const fem_solid *solid, const fem_block *block, const fem_float4 *vector)
{
    fem_float4 sum = {0};
    for (size_t n = block->end; n < block->row_end; n++)
        sum += fem_turn_moment(solid->arms[n], vector[n]);
    return fem_from_float4(sum);
}

void fem_turns_remove(const fem_solid *solid, const fem_block *block, fem_float4 *vector,
                      fem_vec3 turn)
{
    for (size_t n = block->end; n < block->row_end; n++)
        vector[n] -= fem_turn_rate(solid->arms[n], fem_float4_from(turn));
}

void fem_turns_reframe(const fem_solid *solid, fem_mat3 turn)
{
    if (solid->row_count == solid->node_count || !solid->elements.law->objective)
        return;
    fem_mat3 back = fem_mat_transpose(turn);
    fem_float4_mat3 turned = fem_float4_mat_from(back);
    for (size_t n = solid->node_count; n < solid->row_count; n++) {
        fem_float4 c = solid->u[n];
        fem_float4 spin = fem_turn_moment(c, solid->d[n]) / (stretch_of(c) * stretch_of(c));
        solid->u[n] = fem_turn_of(fem_mat_mul(back, fem_turn_matrix(c)), c);
        solid->d[n] = fem_turn_rate(solid->u[n], fem_float4_apply(&turned, spin));
    }
}

void fem_turns_hand_over(const fem_solid *solid, fem_vec3 spin)
{
    for (size_t n = solid->node_count; n < solid->row_count; n++)
        solid->d[n] -= fem_turn_rate(solid->u[n], fem_float4_from(spin));
}

/* The other vector for the same rotation is -16 c / |c|^2. Moves a rate of c over to it. */
static void wrap(fem_float4 *c, fem_float4 *rate)
{
    float square = fem_float4_sum(*c * *c);
    *rate = -16 / square * (*rate - 2 * fem_float4_sum(*c * *rate) / square * *c);
    *c *= -16 / square;
}

void fem_turns_wrap(const fem_solid *solid)
{
    for (size_t n = solid->node_count; n < solid->row_count && solid->elements.law->objective;
         n++) {
        if (fem_float4_sum(solid->z[n] * solid->z[n]) < WRAPS_AT)
            continue;
        if (fem_float4_sum(solid->u[n] * solid->u[n]) < 1) /* it lags too far to follow */
            solid->u[n] = solid->z[n];
        wrap(&solid->u[n], &solid->d[n]);
        wrap(&solid->z[n], &solid->trend[n]);
    }
}
