/* Vectors, 3 x 3 matrices and axis-aligned bounding boxes (AABBs), in double precision. */
#ifndef FEM_BASE_VEC_H
#define FEM_BASE_VEC_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#define FEM_PI 3.14159265358979323846

typedef union {
    struct {
        double x, y, z;
    };
    double at[3];
} fem_vec3;

typedef struct {
    fem_vec3 row[3];
} fem_mat3;

typedef struct {
    fem_vec3 low, high;
} fem_aabb;

/* Unlike fmin and fmax these are one instruction; they do not skip NaN. */
static inline double fem_min(double a, double b)
{
    return a < b ? a : b;
}
static inline double fem_max(double a, double b)
{
    return a > b ? a : b;
}
static inline double fem_clamp(double a, double low, double high)
{
    return fem_min(fem_max(a, low), high);
}

static inline fem_vec3 fem_vec(double x, double y, double z)
{
    return (fem_vec3){{x, y, z}};
}
static inline fem_vec3 fem_from_floats(const float a[3])
{
    return fem_vec(a[0], a[1], a[2]);
}
static inline void fem_to_floats(float out[3], fem_vec3 a)
{
    out[0] = (float)a.x;
    out[1] = (float)a.y;
    out[2] = (float)a.z;
}
static inline fem_vec3 fem_add(fem_vec3 a, fem_vec3 b)
{
    return fem_vec(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline fem_vec3 fem_sub(fem_vec3 a, fem_vec3 b)
{
    return fem_vec(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline fem_vec3 fem_scale(fem_vec3 a, double s)
{
    return fem_vec(a.x * s, a.y * s, a.z * s);
}

/* a + s b */
static inline fem_vec3 fem_add_scaled(fem_vec3 a, double s, fem_vec3 b)
{
    return fem_vec(a.x + s * b.x, a.y + s * b.y, a.z + s * b.z);
}
static inline double fem_dot(fem_vec3 a, fem_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline fem_vec3 fem_cross(fem_vec3 a, fem_vec3 b)
{
    return fem_vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline double fem_length(fem_vec3 a)
{
    return sqrt(fem_dot(a, a));
}
static inline double fem_distance(fem_vec3 a, fem_vec3 b)
{
    return fem_length(fem_sub(a, b));
}

/* The zero vector stays zero. */
static inline fem_vec3 fem_unit(fem_vec3 a)
{
    double length = fem_length(a);
    return length > 0 ? fem_scale(a, 1 / length) : a;
}

/* Some unit vector at right angles to the unit vector a. */
static inline fem_vec3 fem_perpendicular(fem_vec3 a)
{
    return fem_unit(fabs(a.x) > 0.6 ? fem_vec(a.y, -a.x, 0) : fem_vec(0, a.z, -a.y));
}

static inline fem_mat3 fem_mat_rows(fem_vec3 a, fem_vec3 b, fem_vec3 c)
{
    return (fem_mat3){{a, b, c}};
}
static inline fem_mat3 fem_mat_diagonal(double d)
{
    return fem_mat_rows(fem_vec(d, 0, 0), fem_vec(0, d, 0), fem_vec(0, 0, d));
}
static inline fem_mat3 fem_mat_identity(void)
{
    return fem_mat_diagonal(1);
}

/* a b^T */
static inline fem_mat3 fem_mat_outer(fem_vec3 a, fem_vec3 b)
{
    return fem_mat_rows(fem_scale(b, a.x), fem_scale(b, a.y), fem_scale(b, a.z));
}

/* The matrix that takes b to a x b. */
static inline fem_mat3 fem_mat_skew(fem_vec3 a)
{
    return fem_mat_rows(fem_vec(0, -a.z, a.y), fem_vec(a.z, 0, -a.x), fem_vec(-a.y, a.x, 0));
}
static inline fem_vec3 fem_mat_column(fem_mat3 m, int i)
{
    return fem_vec(m.row[0].at[i], m.row[1].at[i], m.row[2].at[i]);
}
static inline fem_mat3 fem_mat_transpose(fem_mat3 m)
{
    return fem_mat_rows(fem_mat_column(m, 0), fem_mat_column(m, 1), fem_mat_column(m, 2));
}
static inline fem_mat3 fem_mat_scale(fem_mat3 m, double s)
{
    return fem_mat_rows(fem_scale(m.row[0], s), fem_scale(m.row[1], s), fem_scale(m.row[2], s));
}

/* a + s b */
static inline fem_mat3 fem_mat_add_scaled(fem_mat3 a, double s, fem_mat3 b)
{
    return fem_mat_rows(fem_add_scaled(a.row[0], s, b.row[0]),
                        fem_add_scaled(a.row[1], s, b.row[1]),
                        fem_add_scaled(a.row[2], s, b.row[2]));
}

/* m a */
static inline fem_vec3 fem_mat_apply(fem_mat3 m, fem_vec3 a)
{
    return fem_vec(fem_dot(m.row[0], a), fem_dot(m.row[1], a), fem_dot(m.row[2], a));
}

/* m^T a */
static inline fem_vec3 fem_mat_apply_transposed(fem_mat3 m, fem_vec3 a)
{
    return fem_add_scaled(fem_add_scaled(fem_scale(m.row[0], a.x), a.y, m.row[1]), a.z, m.row[2]);
}
static inline fem_mat3 fem_mat_mul(fem_mat3 a, fem_mat3 b)
{
    return fem_mat_rows(fem_mat_apply_transposed(b, a.row[0]),
                        fem_mat_apply_transposed(b, a.row[1]),
                        fem_mat_apply_transposed(b, a.row[2]));
}

/* r m r^T */
static inline fem_mat3 fem_mat_rotate(fem_mat3 r, fem_mat3 m)
{
    return fem_mat_mul(fem_mat_mul(r, m), fem_mat_transpose(r));
}
static inline double fem_mat_trace(fem_mat3 m)
{
    return m.row[0].x + m.row[1].y + m.row[2].z;
}

/* a : b, the sum of the products of matching entries */
static inline double fem_mat_dot(fem_mat3 a, fem_mat3 b)
{
    return fem_dot(a.row[0], b.row[0]) + fem_dot(a.row[1], b.row[1]) + fem_dot(a.row[2], b.row[2]);
}
static inline double fem_mat_det(fem_mat3 m)
{
    return fem_dot(m.row[0], fem_cross(m.row[1], m.row[2]));
}

/* det(m) m^-T */
static inline fem_mat3 fem_mat_cofactor(fem_mat3 m)
{
    return fem_mat_rows(fem_cross(m.row[1], m.row[2]), fem_cross(m.row[2], m.row[0]),
                        fem_cross(m.row[0], m.row[1]));
}

/* A singular matrix gives zero. */
static inline fem_mat3 fem_mat_inverse(fem_mat3 m)
{
    double det = fem_mat_det(m);
    return fem_mat_scale(fem_mat_transpose(fem_mat_cofactor(m)), det != 0 ? 1 / det : 0);
}

static inline fem_aabb fem_aabb_empty(void)
{
    return (fem_aabb){fem_vec(HUGE_VAL, HUGE_VAL, HUGE_VAL),
                      fem_vec(-HUGE_VAL, -HUGE_VAL, -HUGE_VAL)};
}
static inline fem_aabb fem_aabb_union(fem_aabb a, fem_aabb b)
{
    for (int i = 0; i < 3; i++) {
        a.low.at[i] = fem_min(a.low.at[i], b.low.at[i]);
        a.high.at[i] = fem_max(a.high.at[i], b.high.at[i]);
    }
    return a;
}
static inline fem_aabb fem_aabb_include(fem_aabb box, fem_vec3 point)
{
    return fem_aabb_union(box, (fem_aabb){point, point});
}
static inline fem_aabb fem_aabb_of(const fem_vec3 *points, size_t count)
{
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < count; i++)
        box = fem_aabb_include(box, points[i]);
    return box;
}
static inline fem_vec3 fem_aabb_size(fem_aabb box)
{
    return fem_sub(box.high, box.low);
}
static inline double fem_aabb_diagonal(fem_aabb box)
{
    return fem_length(fem_aabb_size(box));
}

static inline double fem_aabb_longest_side(fem_aabb box)
{
    fem_vec3 size = fem_aabb_size(box);
    return fem_max(size.x, fem_max(size.y, size.z));
}

static inline fem_aabb fem_aabb_padded(fem_aabb box, double margin)
{
    fem_vec3 pad = fem_vec(margin, margin, margin);
    return (fem_aabb){fem_sub(box.low, pad), fem_add(box.high, pad)};
}

static inline fem_vec3 fem_aabb_centre(fem_aabb box)
{
    return fem_scale(fem_add(box.low, box.high), 0.5);
}
static inline bool fem_aabb_overlap(fem_aabb a, fem_aabb b)
{
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y &&
           b.low.y <= a.high.y && a.low.z <= b.high.z && b.low.z <= a.high.z;
}

#endif
