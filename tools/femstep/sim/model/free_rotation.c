/* Each small rotation is about w = I^-1 (L + L') / 2, where L and L' are the momentum in the body's
 * axes before and after it. L' - L is then at right angles to w, which is the statement that L .
 * I^-1 L has not changed. */
#include "model/free_rotation.h"

#include "base/rotation.h"

/* [rad]: small enough that the iteration for w gains a digit a round. */
static const double MAX_ANGLE = 0.1;
enum { MAX_PARTS = 256, MAX_ROUNDS = 12 };

fem_mat3 sim_free_rotation(fem_mat3 rotation, fem_vec3 momentum, fem_mat3 inverse_inertia,
                           double time)
{
    fem_vec3 local = fem_mat_apply_transposed(rotation, momentum);
    double angle = time * fem_length(fem_mat_apply(inverse_inertia, local));
    if (!(angle > 0))
        return rotation;
    int parts = (int)fem_min(ceil(angle / MAX_ANGLE), MAX_PARTS);
    fem_mat3 half = fem_mat_scale(inverse_inertia, time / parts / 2);
    for (int i = 0; i < parts; i++) {
        fem_vec3 after = local;
        fem_mat3 turn = fem_mat_identity();
        for (int round = 0; round < MAX_ROUNDS; round++) {
            fem_vec3 guess = after;
            turn = fem_rotation_from_vector(fem_mat_apply(half, fem_add(local, guess)));
            after = fem_mat_apply_transposed(turn, local);
            if (fem_distance(after, guess) <= 1e-9 * fem_length(local))
                break;
        }
        rotation = fem_mat_mul(rotation, turn);
        local = after;
    }
    double q[4]; /* through a unit quaternion, so that rounding does not build up into strain */
    fem_rotation_to_quaternion(q, rotation);
    return fem_rotation_from_quaternion(q);
}
