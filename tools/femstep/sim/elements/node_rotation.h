/* The rotations of nodes, which are the rows of a solid's vectors from node_count on.
 *
 * A rotation by the angle a from rest, in the piece's axes, is the vector c = 4 tan(a / 4) axis
 * (Wiener and Milenkovic), which needs no trigonometry. With s = |c|^2 / 16 and a spin w,
 *
 *   B(c) = (1 - s) I + [c]x / 2 + c c^T / 8,    dc/dt = B(c)^T w,    B^T B = (1 + s)^2 I
 *
 * In linear elasticity c is simply the axis times the angle. A turn's rotary inertia is too small
 * to count in the piece's angular momentum, so it feels none of the frame's forces. */
#ifndef SIM_ELEMENTS_NODE_ROTATION_H
#define SIM_ELEMENTS_NODE_ROTATION_H

#include "elements/flex.h"

/* The moment that a gradient by c stands for: B(c) g. */
FEM_INLINE fem_float4 sim_turn_moment(fem_float4 c, fem_float4 g)
{
    return (1 - fem_float4_sum(c * c) / 16) * g + 0.5F * fem_float4_cross(c, g) +
           fem_float4_sum(c * g) / 8 * c;
}

FEM_INLINE fem_float4 sim_turn_rate(fem_float4 c, fem_float4 spin)
{
    return sim_turn_moment(-c, spin);
}

fem_mat3 sim_turn_matrix(fem_float4 c);

/* Of the two vectors for a rotation, the one that is nearer to `near`. */
fem_float4 sim_turn_of(fem_mat3 rotation, fem_float4 near);

/* As a recording has them: axis times angle, and the rate of that. */
void sim_turn_record(float turn[3], float rate[3], const sim_flex *flex, size_t node);

/* The moments in a block of a vector of gradients, added up. */
fem_vec3 sim_turns_torque(const sim_flex *flex, const sim_block *block, const fem_float4 *vector);

/* Takes a small rigid rotation out of a block of a vector of displacements. */
void sim_turns_remove(const sim_flex *flex, const sim_block *block, fem_float4 *vector,
                      fem_vec3 turn);

/* Changes u and d for a frame that has been turned, or has been given this much more spin. */
void sim_turns_reframe(const sim_flex *flex, fem_mat3 turn);
void sim_turns_hand_over(const sim_flex *flex, fem_vec3 spin);

/* Between steps: a node that is past half a revolution gets there from the other side instead. */
void sim_turns_wrap(const sim_flex *flex);

#endif
