/* Each small turn is about w = I^-1 (L + L') / 2, where L and L' are the momentum in the body's
 * axes before and after it. L' - L is then at right angles to w, which is the statement that
 * L . I^-1 L has not changed. */
#include "model/free_rotation.h"

#include "base/rotation.h"

/* [rad]: small enough that the iteration for w gains a digit a round. */
static const double LARGEST_TURN = 0.1;
enum { MOST_TURNS = 256, MOST_ROUNDS = 12 };

fem_mat3 sim_free_rotation(fem_mat3 rotation, fem_vec3 momentum, fem_mat3 inverse_moment,
                           double time)
{
    fem_vec3 local = fem_mat_apply_transposed(rotation, momentum);
    double angle = time * fem_length(fem_mat_apply(inverse_moment, local));
    if (!(angle > 0))
        return rotation;
    int turns = (int)fem_min(ceil(angle / LARGEST_TURN), MOST_TURNS);
    fem_mat3 half = fem_mat_scale(inverse_moment, time / turns / 2);
    for (int i = 0; i < turns; i++) {
        fem_vec3 after = local;
        fem_mat3 turn = fem_mat_identity();
        for (int round = 0; round < MOST_ROUNDS; round++) {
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
