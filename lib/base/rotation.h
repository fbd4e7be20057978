/* Rotations, and the decompositions of a 3 x 3 matrix that find them. */
#ifndef FEM_BASE_ROTATION_H
#define FEM_BASE_ROTATION_H

#include "base/vec.h"

/* The exponential map: the right-handed rotation about `vector` by its length [rad]. */
fem_mat3 fem_rotation_from_vector(fem_vec3 vector);

/* Unit quaternions are x, y, z, w. The one returned has w >= 0. */
fem_mat3 fem_rotation_from_quaternion(const double q[4]);
void fem_rotation_to_quaternion(double q[4], fem_mat3 rotation);

/* The rotation (det = +1) nearest to any matrix, singular and mirrored ones too. */
fem_mat3 fem_rotation_nearest(fem_mat3 m);

/* Eigenvalues of a symmetric matrix, largest first. The rows of `axes` are the eigenvectors, and
 * form a rotation. */
fem_vec3 fem_mat_eigen(fem_mat3 symmetric, fem_mat3 *axes);

#endif
