#include "base/rotation.h"

fem_mat3 fem_rotation_from_vector(fem_vec3 vector)
{
    double angle = fem_length(vector);
    double s = angle > 0 ? sin(angle / 2) / angle : 0;
    const double q[4] = {s * vector.x, s * vector.y, s * vector.z, cos(angle / 2)};
    return fem_rotation_from_quaternion(q);
}

fem_mat3 fem_rotation_from_quaternion(const double q[4])
{
    fem_mat3 skew = fem_mat_skew(fem_vec(q[0], q[1], q[2]));
    return fem_mat_add_scaled(fem_mat_add_scaled(fem_mat_identity(), 2 * q[3], skew), 2,
                              fem_mat_mul(skew, skew));
}

void fem_rotation_to_quaternion(double q[4], fem_mat3 rotation)
{
    /* This is 4 q q^T. Its row with the largest diagonal entry is the best conditioned. */
    const fem_vec3 *r = rotation.row;
    const double outer[4][4] = {
        {1 + r[0].x - r[1].y - r[2].z, r[0].y + r[1].x, r[0].z + r[2].x, r[2].y - r[1].z},
        {r[0].y + r[1].x, 1 - r[0].x + r[1].y - r[2].z, r[1].z + r[2].y, r[0].z - r[2].x},
        {r[0].z + r[2].x, r[1].z + r[2].y, 1 - r[0].x - r[1].y + r[2].z, r[1].x - r[0].y},
        {r[2].y - r[1].z, r[0].z - r[2].x, r[1].x - r[0].y, 1 + r[0].x + r[1].y + r[2].z}};
    int best = 3;
    for (int i = 0; i < 3; i++)
        if (outer[i][i] > outer[best][best])
            best = i;
    const double *row = outer[best];
    double length = sqrt(row[0] * row[0] + row[1] * row[1] + row[2] * row[2] + row[3] * row[3]);
    for (int i = 0; i < 4; i++)
        q[i] = row[i] / (row[3] < 0 ? -length : length);
}

/* One Jacobi rotation, which zeroes entry (p, q). */
static void jacobi_rotate(fem_mat3 *m, fem_mat3 *axes, int p, int q)
{
    double off = m->row[p].at[q];
    if (off == 0)
        return;
    double ratio = (m->row[q].at[q] - m->row[p].at[p]) / (2 * off);
    double t = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
    double c = 1 / sqrt(t * t + 1), s = t * c;
    int k = 3 - p - q;
    double kp = m->row[k].at[p], kq = m->row[k].at[q];
    m->row[p].at[p] -= t * off;
    m->row[q].at[q] += t * off;
    m->row[p].at[q] = m->row[q].at[p] = 0;
    m->row[k].at[p] = m->row[p].at[k] = c * kp - s * kq;
    m->row[k].at[q] = m->row[q].at[k] = s * kp + c * kq;
    fem_vec3 a = axes->row[p], b = axes->row[q];
    axes->row[p] = fem_add_scaled(fem_scale(a, c), -s, b);
    axes->row[q] = fem_add_scaled(fem_scale(a, s), c, b);
}

fem_vec3 fem_mat_eigen(fem_mat3 symmetric, fem_mat3 *axes)
{
    enum { MAX_SWEEPS = 12 }; /* convergence is quadratic: four is usual */
    fem_mat3 m = symmetric;
    double negligible = 1e-17 * sqrt(fem_mat_dot(m, m));
    *axes = fem_mat_identity();
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        if (!(fabs(m.row[0].y) + fabs(m.row[0].z) + fabs(m.row[1].z) > negligible))
            break;
        jacobi_rotate(&m, axes, 0, 1);
        jacobi_rotate(&m, axes, 0, 2);
        jacobi_rotate(&m, axes, 1, 2);
    }
    fem_vec3 values = fem_vec(m.row[0].x, m.row[1].y, m.row[2].z);
    for (int pass = 0; pass < 3; pass++) {
        int i = pass % 2;
        if (values.at[i] >= values.at[i + 1])
            continue;
        double value = values.at[i];
        fem_vec3 axis = axes->row[i];
        values.at[i] = values.at[i + 1];
        values.at[i + 1] = value;
        axes->row[i] = axes->row[i + 1];
        axes->row[i + 1] = fem_scale(axis, -1);
    }
    return values;
}

fem_mat3 fem_rotation_nearest(fem_mat3 m)
{
    /* m = U S V^T. The third columns are cross products, which gives any mirroring to the
     * smallest singular value. */
    fem_mat3 v;
    fem_mat_eigen(fem_mat_mul(fem_mat_transpose(m), m), &v);
    fem_vec3 first = fem_mat_apply(m, v.row[0]);
    double largest = fem_length(first);
    if (!(largest > 0))
        return fem_mat_identity();
    first = fem_scale(first, 1 / largest);
    fem_vec3 second = fem_mat_apply(m, v.row[1]);
    second = fem_add_scaled(second, -fem_dot(second, first), first);
    second = fem_length(second) > 1e-9 * largest ? fem_unit(second) : fem_perpendicular(first);
    return fem_mat_mul(fem_mat_transpose(fem_mat_rows(first, second, fem_cross(first, second))), v);
}
