/* From the corners of a batch of plates to their strains, and from their stresses back.
 *
 * With a1 and a2 the mean derivatives of position along the face, [a1 a2] = R U is the polar
 * decomposition. The membrane strain is U - I, and the rest is seen from R. */
#ifndef FEM_MECHANICS_PLATE_STRAIN_H
#define FEM_MECHANICS_PLATE_STRAIN_H

#include "mechanics/plate.h"

typedef int64_t fem_double4_mask __attribute__((vector_size(32), aligned(32)));

FEM_INLINE fem_double4 fem_double4_all(double a)
{
    return (fem_double4){a, a, a, a};
}
FEM_INLINE fem_double4 fem_double4_select(fem_double4_mask mask, fem_double4 yes, fem_double4 no)
{
    return (fem_double4)(((fem_double4_mask)yes & mask) | ((fem_double4_mask)no & ~mask));
}
FEM_INLINE fem_double4 fem_double4_max(fem_double4 a, double least)
{
    return fem_double4_select(FEM_COMPARE(a, <, least), fem_double4_all(least), a);
}
FEM_INLINE fem_double4 fem_double4_sqrt(fem_double4 a)
{
    return (fem_double4){sqrt(a[0]), sqrt(a[1]), sqrt(a[2]), sqrt(a[3])};
}

/* Between a vector for each lane, and a vector for each coordinate. */
FEM_INLINE void fem_double4_transpose(fem_double4 v[4])
{
    fem_double4 a = __builtin_shufflevector(v[0], v[1], 0, 4, 2, 6);
    fem_double4 b = __builtin_shufflevector(v[0], v[1], 1, 5, 3, 7);
    fem_double4 c = __builtin_shufflevector(v[2], v[3], 0, 4, 2, 6);
    fem_double4 d = __builtin_shufflevector(v[2], v[3], 1, 5, 3, 7);
    v[0] = __builtin_shufflevector(a, c, 0, 1, 4, 5);
    v[1] = __builtin_shufflevector(b, d, 0, 1, 4, 5);
    v[2] = __builtin_shufflevector(a, c, 2, 3, 6, 7);
    v[3] = __builtin_shufflevector(b, d, 2, 3, 6, 7);
}

FEM_INLINE fem_vec3x4 fem_vec3x4_scale(fem_vec3x4 a, fem_double4 s)
{
    return (fem_vec3x4){a.x * s, a.y * s, a.z * s};
}
FEM_INLINE fem_vec3x4 fem_vec3x4_add(fem_vec3x4 a, fem_vec3x4 b)
{
    return (fem_vec3x4){a.x + b.x, a.y + b.y, a.z + b.z};
}

/* a + s b */
FEM_INLINE fem_vec3x4 fem_vec3x4_mad(fem_vec3x4 a, fem_double4 s, fem_vec3x4 b)
{
    return (fem_vec3x4){fem_double4_mad(s, b.x, a.x), fem_double4_mad(s, b.y, a.y),
                        fem_double4_mad(s, b.z, a.z)};
}
FEM_INLINE fem_double4 fem_vec3x4_dot(fem_vec3x4 a, fem_vec3x4 b)
{
    return fem_double4_mad(a.x, b.x, fem_double4_mad(a.y, b.y, a.z * b.z));
}
FEM_INLINE fem_vec3x4 fem_vec3x4_cross(fem_vec3x4 a, fem_vec3x4 b)
{
    return (fem_vec3x4){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
FEM_INLINE fem_vec3x4 fem_vec3x4_unit(fem_vec3x4 a)
{
    return fem_vec3x4_scale(a, 1 / fem_double4_sqrt(fem_vec3x4_dot(a, a) + 1e-60));
}

/* To and from the coordinates along three orthonormal axes. */
FEM_INLINE fem_vec3x4 fem_to_local(const fem_vec3x4 axes[3], fem_vec3x4 a)
{
    return (fem_vec3x4){fem_vec3x4_dot(axes[0], a), fem_vec3x4_dot(axes[1], a),
                        fem_vec3x4_dot(axes[2], a)};
}
FEM_INLINE fem_vec3x4 fem_from_local(const fem_vec3x4 axes[3], fem_vec3x4 a)
{
    return fem_vec3x4_mad(fem_vec3x4_mad(fem_vec3x4_scale(axes[0], a.x), a.y, axes[1]), a.z,
                          axes[2]);
}

/* Strains, or the derivatives of the energy by them. */
typedef struct {
    fem_double4 membrane[3]; /* xx, yy and 2 xy */
    fem_vec3x4 hourglass;
    fem_vec3x4 rotations[4];
} fem_plate_strain;

/* The nodes' motion in a face's rest axes, or the derivatives of the energy by that. */
typedef struct {
    fem_vec3x4 sums[3]; /* of the displacements, by the batch's weights */
    fem_vec3x4 rotations[4];
    fem_double4 scalars[4]; /* of the quaternions */
} fem_plate_motion;

typedef struct {
    fem_vec3x4 axes[3];     /* R, in the piece's axes */
    fem_double4 stretch[3]; /* U: xx, yy, xy */
    fem_double4 per_area, per_trace;
    fem_vec3x4 hourglass;
    /* The corners' quaternions as seen from R, and 3 / (2 + scalar). */
    fem_vec3x4 rotations[4];
    fem_double4 scalars[4], gains[4];
} fem_plate_pose;

FEM_INLINE void fem_plate_gather(fem_plate_motion *motion, const fem_plate_batch *batch,
                                 const uint32_t corners[4][FEM_PLATE_LANES],
                                 const fem_plate_node *nodes, int size)
{
    fem_vec3x4 sums[3] = {0};
    FEM_UNROLL
    for (int i = 0; i < size; i++) {
        fem_double4 displacements[4], rotations[4];
        FEM_UNROLL
        for (int lane = 0; lane < FEM_PLATE_LANES; lane++) {
            displacements[lane] =
                nodes[corners[i][lane]].displacement - nodes[corners[0][lane]].displacement;
            rotations[lane] = nodes[corners[i][lane]].rotation;
        }
        fem_double4_transpose(displacements);
        fem_double4_transpose(rotations);
        FEM_UNROLL
        for (int w = 0; w < size - 1; w++)
            if (i > 0)
                sums[w] = fem_vec3x4_mad(
                    sums[w], batch->weights[w][i],
                    (fem_vec3x4){displacements[0], displacements[1], displacements[2]});
        motion->rotations[i] =
            fem_to_local(batch->axes, (fem_vec3x4){rotations[0], rotations[1], rotations[2]});
        motion->scalars[i] = rotations[3];
    }
    FEM_UNROLL
    for (int w = 0; w < size - 1; w++)
        motion->sums[w] = fem_to_local(batch->axes, sums[w]);
}

/* The corotational frame R, in the face's axes at rest. */
FEM_INLINE void fem_plate_frame(fem_plate_pose *pose, fem_plate_motion *motion)
{
    fem_vec3x4 *a = motion->sums, *r = pose->axes;
    a[0].x += 1;
    a[1].y += 1;
    r[2] = fem_vec3x4_unit(fem_vec3x4_cross(a[0], a[1]));
    r[0] = fem_vec3x4_unit(fem_vec3x4_add(a[0], fem_vec3x4_cross(a[1], r[2])));
    r[1] = fem_vec3x4_cross(r[2], r[0]);
}

/* Sets the corners' quaternions relative to the frame, whose own, q, comes from the matrix
 * 4 q q^T. That is linear in the frame's axes, and takes any quaternion near q to a multiple. */
FEM_INLINE void fem_plate_local_rotations(fem_plate_pose *pose, const fem_plate_motion *motion,
                                          int size)
{
    const fem_vec3x4 *r = pose->axes;
    fem_double4 trace = r[0].x + r[1].y + r[2].z;
    fem_vec3x4 axial = {r[1].z - r[2].y, r[2].x - r[0].z, r[0].y - r[1].x},
               near = motion->rotations[0];
    fem_vec3x4 v = fem_vec3x4_add(fem_to_local(r, near), fem_from_local(r, near));
    v = fem_vec3x4_mad(fem_vec3x4_mad(v, 1 - trace, near), motion->scalars[0], axial);
    fem_double4 w = fem_vec3x4_dot(axial, near) + (1 + trace) * motion->scalars[0];
    fem_double4 scale = 1 / fem_double4_sqrt(fem_vec3x4_dot(v, v) + w * w + 1e-60);
    FEM_UNROLL
    for (int i = 0; i < size; i++) {
        fem_double4 scalar = fem_vec3x4_dot(v, motion->rotations[i]) + w * motion->scalars[i];
        fem_vec3x4 vector = fem_vec3x4_mad(
            fem_vec3x4_mad(fem_vec3x4_cross(motion->rotations[i], v), w, motion->rotations[i]),
            -motion->scalars[i], v);
        fem_double4 factor = fem_double4_select(FEM_COMPARE(scalar, <, 0), -scale, scale);
        pose->rotations[i] = fem_vec3x4_scale(vector, factor);
        pose->scalars[i] = scalar * factor;
        pose->gains[i] = 3 / (2 + pose->scalars[i]);
    }
}

/* After fem_plate_frame and fem_plate_local_rotations: the strains, and the rest of the pose. */
FEM_INLINE void fem_plate_corotate(fem_plate_pose *pose, fem_plate_strain *strain,
                                   const fem_plate_batch *batch, const fem_plate_motion *motion,
                                   int size)
{
    const double least_area = 0.02; /* the normal of a face crushed below this turns too freely */
    const fem_vec3x4 *a = motion->sums;
    fem_vec3x4 *r = pose->axes;
    fem_double4 *u = pose->stretch;
    u[0] = fem_vec3x4_dot(a[0], r[0]);
    u[1] = fem_vec3x4_dot(a[1], r[1]);
    u[2] = fem_vec3x4_dot(a[0], r[1]);
    pose->per_area = 1 / fem_double4_max(u[0] * u[1] - u[2] * u[2], least_area);
    pose->per_trace = 1 / fem_double4_max(u[0] + u[1], least_area);
    strain->membrane[0] = u[0] - 1;
    strain->membrane[1] = u[1] - 1;
    strain->membrane[2] = 2 * u[2];
    if (size == 4) {
        strain->hourglass = pose->hourglass =
            fem_to_local(r, (fem_vec3x4){a[2].x, a[2].y, a[2].z + batch->warp});
        strain->hourglass.z -= batch->warp;
    }
    FEM_UNROLL
    for (int i = 0; i < size; i++) /* axis times angle, to the fourth order */
        strain->rotations[i] = fem_vec3x4_scale(pose->rotations[i], 2 * pose->gains[i]);
    FEM_UNROLL
    for (int k = 0; k < 3; k++)
        r[k] = fem_from_local(batch->axes, r[k]);
}

/* Converts the energy's derivative by a corner's rotation vector to a moment. */
FEM_INLINE fem_vec3x4 fem_plate_moment(const fem_plate_pose *pose, int corner, fem_vec3x4 by_angle)
{
    fem_vec3x4 v = pose->rotations[corner];
    fem_double4 w = pose->scalars[corner], half = pose->gains[corner];
    fem_vec3x4 moment = fem_vec3x4_mad(fem_vec3x4_cross(v, by_angle), w, by_angle);
    return fem_vec3x4_scale(
        fem_vec3x4_mad(moment, half * (1.0 / 3) * fem_vec3x4_dot(v, by_angle), v), half);
}

/* The change of strain from a small motion, in the axes of the pose. */
FEM_INLINE void fem_plate_linearise(fem_plate_strain *strain, const fem_plate_pose *pose,
                                    const fem_plate_motion *motion, int size)
{
    const fem_vec3x4 *a = motion->sums;
    const fem_double4 *u = pose->stretch;
    fem_vec3x4 back = {(u[2] * a[0].z - u[0] * a[1].z) * pose->per_area,
                       (u[1] * a[0].z - u[2] * a[1].z) * pose->per_area,
                       (a[1].x - a[0].y) * pose->per_trace};
    strain->membrane[0] = a[0].x - back.z * u[2];
    strain->membrane[1] = a[1].y + back.z * u[2];
    strain->membrane[2] = a[0].y + a[1].x + back.z * (u[0] - u[1]);
    if (size == 4)
        strain->hourglass = fem_vec3x4_add(a[2], fem_vec3x4_cross(back, pose->hourglass));
    FEM_UNROLL
    for (int i = 0; i < size; i++)
        strain->rotations[i] = fem_vec3x4_add(motion->rotations[i], back);
}

/* The transpose of fem_plate_linearise: each corner's force and moment, in the piece's axes. */
FEM_INLINE void fem_plate_distribute(fem_vec3x4 corners[4][2], const fem_plate_batch *batch,
                                     const fem_plate_pose *pose, const fem_plate_strain *stress,
                                     int size)
{
    const fem_double4 *u = pose->stretch, *s = stress->membrane;
    fem_vec3x4 torque = {.z = (s[1] - s[0]) * u[2] + s[2] * (u[0] - u[1])};
    if (size == 4)
        torque = fem_vec3x4_add(torque, fem_vec3x4_cross(pose->hourglass, stress->hourglass));
    FEM_UNROLL
    for (int i = 0; i < size; i++) {
        torque = fem_vec3x4_add(torque, stress->rotations[i]);
        corners[i][1] = fem_from_local(pose->axes, stress->rotations[i]);
    }
    fem_double4 twist = torque.z * pose->per_trace;
    fem_vec3x4 forces[3] = {
        {s[0], s[2] - twist, (u[1] * torque.y + u[2] * torque.x) * pose->per_area},
        {s[2] + twist, s[1], -(u[0] * torque.x + u[2] * torque.y) * pose->per_area},
        stress->hourglass};
    FEM_UNROLL
    for (int w = 0; w < size - 1; w++) {
        fem_vec3x4 force = fem_from_local(pose->axes, forces[w]);
        FEM_UNROLL
        for (int i = 0; i < size; i++)
            corners[i][0] = w ? fem_vec3x4_mad(corners[i][0], batch->weights[w][i], force)
                              : fem_vec3x4_scale(force, batch->weights[w][i]);
    }
}

/* If `objective`, call fem_plate_frame and fem_plate_local_rotations first. */
FEM_INLINE void fem_plate_deform(fem_plate_pose *pose, fem_plate_strain *strain,
                                 const fem_plate_batch *batch, const fem_plate_motion *motion,
                                 bool objective, int size)
{
    if (objective) {
        fem_plate_corotate(pose, strain, batch, motion, size);
        return;
    }
    fem_double4 one = fem_double4_all(1);
    *pose = (fem_plate_pose){{batch->axes[0], batch->axes[1], batch->axes[2]},
                             {one, one},
                             one,
                             one / 2,
                             .hourglass.z = batch->warp};
    fem_plate_linearise(strain, pose, motion, size);
}

#endif
