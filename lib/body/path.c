#include "body/path.h"

#include "base/rotation.h"

/* Component i of the shift, and then of the turn. */
static double value_of(const fem_path_key *key, int i)
{
    return i < 3 ? key->shift.at[i] : key->turned.at[i - 3];
}

static double chord_slope(const fem_path_key *key, int i)
{
    return (value_of(key + 1, i) - value_of(key, i)) / (key[1].time - key->time);
}

/* That of the parabola through three keys, limited to keep the curve monotone. */
static double slope_at(const fem_path_key *keys, size_t count, size_t k, int i)
{
    size_t middle = k == 0 ? 1 : k + 1 == count ? k - 1 : k;
    if (count == 2)
        return chord_slope(keys, i);
    const fem_path_key *at = keys + middle;
    double before = chord_slope(at - 1, i), after = chord_slope(at, i);
    double bend = (after - before) / (at[1].time - at[-1].time);
    double slope = before + bend * (2 * keys[k].time - at[-1].time - at->time);
    double sides[2] = {k > middle ? after : before, k < middle ? before : after};
    return sides[0] * slope > 0 && sides[1] * slope > 0
               ? copysign(fem_min(fabs(slope), 3 * fem_min(fabs(sides[0]), fabs(sides[1]))), slope)
               : 0;
}

fem_path_pose fem_path_at(const fem_path_key *keys, size_t count, double time)
{
    size_t k = 0;
    for (size_t high = count; high - k > 1;)
        *(keys[(k + high) / 2].time <= time ? &k : &high) = (k + high) / 2;
    fem_path_pose pose = {keys[k].shift, fem_rotation_from_vector(keys[k].rotation)};
    if (k + 1 == count || time <= keys[k].time)
        return pose;
    double span = keys[k + 1].time - keys[k].time, s = (time - keys[k].time) / span, gone[6];
    for (int i = 0; i < 6; i++)
        gone[i] = span * s *
                  (s * (3 - 2 * s) * chord_slope(keys + k, i) +
                   (1 - s) * ((1 - s) * slope_at(keys, count, k, i) -
                              s * slope_at(keys, count, k + 1, i)));
    pose.shift = fem_add(pose.shift, fem_vec(gone[0], gone[1], gone[2]));
    pose.rotation =
        fem_mat_mul(fem_rotation_from_vector(fem_vec(gone[3], gone[4], gone[5])), pose.rotation);
    return pose;
}

double fem_path_speed(const fem_path_key *keys, size_t count, double radius)
{
    double speed = 0;
    for (const fem_path_key *key = keys; key + 1 < keys + count; key++)
        speed = fem_max(speed, (fem_distance(key[1].shift, key->shift) +
                                radius * fem_distance(key[1].turned, key->turned)) /
                                   (key[1].time - key->time));
    return 2 * speed;
}

fem_vec3 fem_rotation_between(fem_mat3 from, fem_mat3 to)
{
    double q[4];
    fem_rotation_to_quaternion(q, fem_mat_mul(to, fem_mat_transpose(from)));
    fem_vec3 axis = fem_vec(q[0], q[1], q[2]);
    return fem_scale(fem_unit(axis),
                     fem_length(axis) > 1e-14 ? 2 * atan2(fem_length(axis), q[3]) : 0);
}
