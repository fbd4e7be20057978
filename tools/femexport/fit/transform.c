#include "fit/transform.h"

#include "base/rotation.h"

/* Regularisation towards the earlier rotation, relative to the covariance. It fixes the rotation
 * about a line of points, and is below float precision otherwise. */
static const double REGULARISATION = 1e-8;

transform transform_solve(const transform_sums *sums, const transform *before)
{
    if (!(sums->weight > 0))
        return *before;
    fem_vec3 centre = fem_scale(sums->from, 1 / sums->weight);
    fem_mat3 covariance = fem_mat_add_scaled(sums->product, -1, fem_mat_outer(sums->to, centre));
    double size = sqrt(fem_mat_dot(covariance, covariance));
    transform m = *before;
    if (size > 0)
        m.rotation = fem_rotation_nearest(fem_mat_add_scaled(fem_mat_scale(covariance, 1 / size),
                                                             REGULARISATION, before->rotation));
    m.translation =
        fem_sub(fem_scale(sums->to, 1 / sums->weight), fem_mat_apply(m.rotation, centre));
    return m;
}

transform transform_compose(const transform *outer, const transform *inner)
{
    return (transform){fem_mat_mul(outer->rotation, inner->rotation),
                       transform_apply(outer, inner->translation)};
}

transform transform_relative(const transform *outer, const transform *whole)
{
    fem_mat3 back = fem_mat_transpose(outer->rotation);
    return (transform){fem_mat_mul(back, whole->rotation),
                       fem_mat_apply(back, fem_sub(whole->translation, outer->translation))};
}

fem_vec3 round_to_floats(fem_vec3 point)
{
    return fem_vec((float)point.x, (float)point.y, (float)point.z);
}

transform_key transform_key_round(const transform_key *key)
{
    transform_key rounded = {.translation = round_to_floats(key->translation)};
    for (int i = 0; i < 4; i++)
        rounded.rotation[i] = (float)key->rotation[i];
    return rounded;
}

transform_key transform_to_key(const transform *m, fem_vec3 pivot, const transform_key *previous)
{
    transform_key key = {.translation = transform_apply(m, pivot)};
    double q[4], agreement = 0;
    fem_rotation_to_quaternion(q, m->rotation);
    for (int i = 0; i < 4; i++)
        agreement += q[i] * previous->rotation[i];
    for (int i = 0; i < 4; i++)
        key.rotation[i] = agreement < 0 ? -q[i] : q[i];
    return key;
}

transform transform_from_key(const transform_key *key, fem_vec3 pivot)
{
    const double *r = key->rotation;
    double q[4] = {r[0], r[1], r[2], r[3]};
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int i = 0; i < 4; i++)
        q[i] = length > 0 ? q[i] / length : 0;
    transform m = {.rotation = fem_rotation_from_quaternion(q)};
    m.translation = fem_sub(key->translation, fem_mat_apply(m.rotation, pivot));
    return m;
}
