/* Affine maps of space. */
#ifndef FEM_BASE_AFFINE_H
#define FEM_BASE_AFFINE_H

#include "base/vec.h"

/* The point X goes to translation + linear X. */
typedef struct {
    fem_mat3 linear;
    fem_vec3 translation;
} fem_affine;

static inline fem_affine fem_affine_identity(void)
{
    return (fem_affine){.linear = fem_mat_identity()};
}

static inline fem_vec3 fem_affine_point(fem_affine a, fem_vec3 point)
{
    return fem_add(a.translation, fem_mat_apply(a.linear, point));
}

/* Not of unit length. */
static inline fem_vec3 fem_affine_normal(fem_affine a, fem_vec3 normal)
{
    return fem_scale(fem_mat_apply(fem_mat_cofactor(a.linear), normal),
                     fem_mat_det(a.linear) < 0 ? -1 : 1);
}

/* First b, then a. */
static inline fem_affine fem_affine_mul(fem_affine a, fem_affine b)
{
    return (fem_affine){fem_mat_mul(a.linear, b.linear), fem_affine_point(a, b.translation)};
}

/* A singular map gives zero. */
static inline fem_affine fem_affine_inverse(fem_affine a)
{
    fem_mat3 inverse = fem_mat_inverse(a.linear);
    return (fem_affine){inverse, fem_scale(fem_mat_apply(inverse, a.translation), -1)};
}

/* a + s b */
static inline fem_affine fem_affine_add_scaled(fem_affine a, double s, fem_affine b)
{
    return (fem_affine){fem_mat_add_scaled(a.linear, s, b.linear),
                        fem_add_scaled(a.translation, s, b.translation)};
}

#endif
