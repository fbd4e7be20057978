/* The rotations of nodes, which are the rows of a flex's vectors from node_count on.
 *
 * A rotation by the angle a from rest, in the piece's axes, is the vector c = 4 tan(a / 4) axis
 * (Wiener and Milenkovic), which needs no trigonometry. With s = |c|^2 / 16 and a spin w,
 *
 *   B(c) = (1 - s) I + [c]x / 2 + c c^T / 8,    dc/dt = B(c)^T w,    B^T B = (1 + s)^2 I
 *
 * In linear elasticity c is simply the axis times the angle. A node's rotary inertia is too small
 * to count in the piece's angular momentum, so it feels none of the frame's inertial forces. */
#ifndef SIM_ELEMENTS_NODE_ROTATION_H
#define SIM_ELEMENTS_NODE_ROTATION_H

#include "elements/flex.h"

/* The torque that corresponds to a gradient g with respect to c: B(c) g. */
FEM_INLINE fem_float4 sim_rotation_torque(fem_float4 c, fem_float4 g)
{
    return (1 - fem_float4_sum(c * c) / 16) * g + 0.5F * fem_float4_cross(c, g) +
           fem_float4_sum(c * g) / 8 * c;
}

FEM_INLINE fem_float4 sim_rotation_rate(fem_float4 c, fem_float4 spin)
{
    return sim_rotation_torque(-c, spin);
}

fem_mat3 sim_rotation_matrix(fem_float4 c);

/* Of the two vectors for a rotation, the one that is nearer to `near`. */
fem_float4 sim_rotation_vector(fem_mat3 rotation, fem_float4 near);

/* The rotation in a recording's form: axis times angle, and its rate. */
void sim_rotation_record(float turn[3], float rate[3], const sim_flex *flex, size_t node);

/* The sum of the torques in one block of a gradient. */
fem_vec3 sim_rotations_torque(const sim_flex *flex, const sim_block *block,
                              const fem_float4 *vector);

/* Takes a small rigid rotation out of a block of a vector of displacements. */
void sim_rotations_remove(const sim_flex *flex, const sim_block *block, fem_float4 *vector,
                          fem_vec3 turn);

/* These update u and d after the frame has been rotated, or has gained this much spin. */
void sim_rotations_reframe(sim_flex *flex, fem_mat3 turn);
void sim_rotations_remove_spin(sim_flex *flex, fem_vec3 spin);

/* Whether a node has turned so near to a whole revolution, in one step, that its vector is useless.
 */
bool sim_rotations_overflow(const sim_flex *flex);

/* Between steps: switches a rotation of more than half a revolution to its shorter equivalent. */
void sim_rotations_wrap(sim_flex *flex);

#endif
