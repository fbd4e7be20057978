/* The SIMD types, and the only place for intrinsics.
 *
 * A file named *_simd.c is compiled twice: for any CPU, and for AVX2 with FMA. It names what it
 * exports with FEM_VARIANT, and callers choose with FEM_DISPATCH. On AArch64 the first is NEON.
 * Only those files fuse a multiply and an add, so that NEON rounds as AVX2 does.
 *
 * NEON and SSE2 have 16 bytes. gcc does the arithmetic of a wider vector in two halves, but its
 * comparisons and shuffles lane by lane, so use FEM_COMPARE and the functions here for those. */
#ifndef FEM_BASE_LANES_H
#define FEM_BASE_LANES_H

#include "base/vec.h"

#include <stdint.h>

#ifdef FEM_LANES_AVX2
#include <immintrin.h>
#define FEM_VARIANT(name) name##_avx2
#else
#define FEM_VARIANT(name) name##_portable
#endif
#ifdef FEM_LANES_NEON
#include <arm_neon.h>
#endif

/* False on a CPU without AVX2, or when the environment has FEM_SIMD=portable. */
bool fem_use_avx2(void);
const char *fem_simd_name(void); /* "avx2", "neon" or "portable" */

/* `type` is usually a function type. */
#define FEM_DECLARE_VARIANTS(type, name) extern type name##_portable, name##_avx2
#ifdef __x86_64__
#define FEM_DISPATCH(name) (*(fem_use_avx2() ? &name##_avx2 : &name##_portable))
#else
#define FEM_DISPATCH(name) name##_portable
#endif

#define FEM_INLINE static inline __attribute__((always_inline))
#define FEM_UNROLL _Pragma("GCC unroll 16")

enum { FEM_LANES = 8 };

/* One number for each of eight elements. */
typedef float fem_lanes __attribute__((vector_size(32), aligned(32), may_alias));
typedef int32_t fem_lane_mask __attribute__((vector_size(32), aligned(32)));
/* One node's x, y, z and a fourth number. */
typedef float fem_float4 __attribute__((vector_size(16), aligned(16), may_alias));
typedef double fem_double4 __attribute__((vector_size(32), aligned(32), may_alias));

FEM_INLINE fem_lanes fem_lanes_all(float a)
{
    return (fem_lanes){a, a, a, a, a, a, a, a};
}
FEM_INLINE fem_float4 fem_float4_all(float a)
{
    return (fem_float4){a, a, a, a};
}

/* A vector of 32 bytes, also as two of 16. */
#define FEM_HALVES(type)                                                                           \
    union {                                                                                        \
        type whole;                                                                                \
        __typeof__((type){0}[0]) __attribute__((vector_size(16))) half[2];                         \
    }
typedef FEM_HALVES(fem_lanes) fem_lane_halves;
typedef FEM_HALVES(fem_lane_mask) fem_mask_halves;
typedef FEM_HALVES(fem_double4) fem_double_halves;

/* The mask `a relation b`, as in FEM_COMPARE(a, <, b), of a vector of 32 bytes and another or a
 * number. */
#ifdef FEM_LANES_AVX2
#define FEM_COMPARE(a, relation, b) ((a)relation(b))
#else
#define FEM_COMPARE(a, relation, b)                                                                \
    __extension__({                                                                                \
        FEM_HALVES(__typeof__(+(a))) left_ = {(a)}, right_ = {(b) - (__typeof__(a)){0}};           \
        (__typeof__(left_.whole relation right_.whole))fem_lanes_join(                             \
            (fem_float4)(left_.half[0] relation right_.half[0]),                                   \
            (fem_float4)(left_.half[1] relation right_.half[1]));                                  \
    })
#endif

#ifdef FEM_LANES_AVX2
FEM_INLINE fem_lanes fem_lanes_join(fem_float4 low, fem_float4 high)
{
    return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
}
FEM_INLINE fem_float4 fem_lanes_low(fem_lanes a)
{
    return __builtin_shufflevector(a, a, 0, 1, 2, 3);
}
FEM_INLINE fem_float4 fem_lanes_high(fem_lanes a)
{
    return __builtin_shufflevector(a, a, 4, 5, 6, 7);
}
#else
FEM_INLINE fem_lanes fem_lanes_join(fem_float4 low, fem_float4 high)
{
    return (fem_lanes){low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]};
}
FEM_INLINE fem_float4 fem_lanes_low(fem_lanes a)
{
    return (fem_lane_halves){a}.half[0];
}
FEM_INLINE fem_float4 fem_lanes_high(fem_lanes a)
{
    return (fem_lane_halves){a}.half[1];
}
#endif

/* Shuffles the low halves of a and b, and likewise the high halves. The indices are 0 to 3 for the
 * numbers of a, and 4 to 7 for those of b. */
#ifdef FEM_LANES_AVX2
#define FEM_IN_HALF(i, half) ((i) % 4 + (i) / 4 * 8 + (half)*4)
#define FEM_SHUFFLE_HALVES(a, b, i, j, k, l)                                                       \
    __builtin_shufflevector(a, b, FEM_IN_HALF(i, 0), FEM_IN_HALF(j, 0), FEM_IN_HALF(k, 0),         \
                            FEM_IN_HALF(l, 0), FEM_IN_HALF(i, 1), FEM_IN_HALF(j, 1),               \
                            FEM_IN_HALF(k, 1), FEM_IN_HALF(l, 1))
#else
#define FEM_SHUFFLE_HALVES(a, b, i, j, k, l)                                                       \
    fem_lanes_join(__builtin_shufflevector(fem_lanes_low(a), fem_lanes_low(b), i, j, k, l),        \
                   __builtin_shufflevector(fem_lanes_high(a), fem_lanes_high(b), i, j, k, l))
#endif

/* fem_mad is a b + c. Bit i of fem_lanes_bits is set if lane i is. */
#if defined(FEM_LANES_AVX2)
FEM_INLINE fem_lanes fem_mad(fem_lanes a, fem_lanes b, fem_lanes c)
{
    return _mm256_fmadd_ps(a, b, c);
}
FEM_INLINE fem_float4 fem_float4_mad(fem_float4 a, fem_float4 b, fem_float4 c)
{
    return _mm_fmadd_ps(a, b, c);
}
FEM_INLINE fem_double4 fem_double4_mad(fem_double4 a, fem_double4 b, fem_double4 c)
{
    return _mm256_fmadd_pd(a, b, c);
}
FEM_INLINE fem_lanes fem_lanes_sqrt(fem_lanes a)
{
    return _mm256_sqrt_ps(a);
}
FEM_INLINE uint32_t fem_lanes_bits(fem_lane_mask mask)
{
    return (uint32_t)_mm256_movemask_ps((fem_lanes)mask);
}
#elif defined(FEM_LANES_NEON)
FEM_INLINE fem_float4 fem_float4_mad(fem_float4 a, fem_float4 b, fem_float4 c)
{
    return vfmaq_f32(c, a, b);
}
FEM_INLINE fem_lanes fem_mad(fem_lanes a, fem_lanes b, fem_lanes c)
{
    return fem_lanes_join(vfmaq_f32(fem_lanes_low(c), fem_lanes_low(a), fem_lanes_low(b)),
                          vfmaq_f32(fem_lanes_high(c), fem_lanes_high(a), fem_lanes_high(b)));
}
FEM_INLINE fem_double4 fem_double4_mad(fem_double4 a, fem_double4 b, fem_double4 c)
{
    fem_double_halves x = {a}, y = {b}, z = {c};
    float64x2_t low = vfmaq_f64(z.half[0], x.half[0], y.half[0]);
    float64x2_t high = vfmaq_f64(z.half[1], x.half[1], y.half[1]);
    return (fem_double4){low[0], low[1], high[0], high[1]};
}
FEM_INLINE fem_lanes fem_lanes_sqrt(fem_lanes a)
{
    return fem_lanes_join(vsqrtq_f32(fem_lanes_low(a)), vsqrtq_f32(fem_lanes_high(a)));
}
FEM_INLINE uint32_t fem_lanes_bits(fem_lane_mask mask)
{
    fem_mask_halves set = {mask};
    return (uint32_t)vaddvq_s32((set.half[0] & (int32x4_t){1, 2, 4, 8}) |
                                (set.half[1] & (int32x4_t){16, 32, 64, 128}));
}
#else
FEM_INLINE fem_lanes fem_mad(fem_lanes a, fem_lanes b, fem_lanes c)
{
    return a * b + c;
}
FEM_INLINE fem_float4 fem_float4_mad(fem_float4 a, fem_float4 b, fem_float4 c)
{
    return a * b + c;
}
FEM_INLINE fem_double4 fem_double4_mad(fem_double4 a, fem_double4 b, fem_double4 c)
{
    return a * b + c;
}
FEM_INLINE fem_lanes fem_lanes_sqrt(fem_lanes a)
{
    for (int i = 0; i < FEM_LANES; i++)
        a[i] = sqrtf(a[i]);
    return a;
}
FEM_INLINE uint32_t fem_lanes_bits(fem_lane_mask mask)
{
    uint32_t bits = 0;
    for (int i = 0; i < FEM_LANES; i++)
        bits |= (uint32_t)mask[i] & 1U << i;
    return bits;
}
#endif

FEM_INLINE bool fem_lanes_any(fem_lane_mask mask)
{
    return fem_lanes_bits(mask) != 0;
}
FEM_INLINE fem_lanes fem_lanes_select(fem_lane_mask mask, fem_lanes yes, fem_lanes no)
{
    return (fem_lanes)(((fem_lane_mask)yes & mask) | ((fem_lane_mask)no & ~mask));
}
FEM_INLINE fem_lanes fem_lanes_max(fem_lanes a, fem_lanes b)
{
#ifdef FEM_LANES_AVX2
    return _mm256_max_ps(a, b);
#else
    return fem_lanes_select(FEM_COMPARE(a, >, b), a, b);
#endif
}
FEM_INLINE fem_lanes fem_lanes_min(fem_lanes a, fem_lanes b)
{
#ifdef FEM_LANES_AVX2
    return _mm256_min_ps(a, b);
#else
    return fem_lanes_select(FEM_COMPARE(a, <, b), a, b);
#endif
}
FEM_INLINE float fem_float4_sum(fem_float4 a)
{
    a += __builtin_shufflevector(a, a, 2, 3, 0, 1);
    return a[0] + a[1];
}
FEM_INLINE float fem_lanes_sum(fem_lanes a)
{
    return fem_float4_sum(fem_lanes_low(a) + fem_lanes_high(a));
}

/* Transposes the 4 x 4 blocks in the low and the high halves: between a vector of two nodes each
 * and a vector of one coordinate each. */
FEM_INLINE void fem_lanes_transpose(fem_lanes v[4])
{
    fem_lanes a = FEM_SHUFFLE_HALVES(v[0], v[1], 0, 4, 1, 5);
    fem_lanes b = FEM_SHUFFLE_HALVES(v[0], v[1], 2, 6, 3, 7);
    fem_lanes c = FEM_SHUFFLE_HALVES(v[2], v[3], 0, 4, 1, 5);
    fem_lanes d = FEM_SHUFFLE_HALVES(v[2], v[3], 2, 6, 3, 7);
    v[0] = FEM_SHUFFLE_HALVES(a, c, 0, 1, 4, 5);
    v[1] = FEM_SHUFFLE_HALVES(a, c, 2, 3, 6, 7);
    v[2] = FEM_SHUFFLE_HALVES(b, d, 0, 1, 4, 5);
    v[3] = FEM_SHUFFLE_HALVES(b, d, 2, 3, 6, 7);
}

/* A 3 x 3 matrix in each lane. */
typedef struct {
    fem_lanes at[3][3];
} fem_lanes_mat3;

/* a b, with either factor transposed on request. */
FEM_INLINE fem_lanes_mat3 fem_lanes_mat_mul(const fem_lanes_mat3 *a, bool transpose_a,
                                            const fem_lanes_mat3 *b, bool transpose_b)
{
    fem_lanes_mat3 product;
    FEM_UNROLL
    for (int e = 0; e < 9; e++) {
        int i = e / 3, j = e % 3;
        FEM_UNROLL
        for (int k = 0; k < 3; k++) {
            fem_lanes left = transpose_a ? a->at[k][i] : a->at[i][k];
            fem_lanes right = transpose_b ? b->at[j][k] : b->at[k][j];
            if (k == 0)
                product.at[i][j] = left * right;
            else
                product.at[i][j] = fem_mad(left, right, product.at[i][j]);
        }
    }
    return product;
}

FEM_INLINE fem_lanes fem_lanes_mat_trace(const fem_lanes_mat3 *m)
{
    return m->at[0][0] + m->at[1][1] + m->at[2][2];
}

/* a : b */
FEM_INLINE fem_lanes fem_lanes_mat_dot(const fem_lanes_mat3 *a, const fem_lanes_mat3 *b)
{
    fem_lanes rows[3];
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        rows[i] = fem_mad(a->at[i][0], b->at[i][0],
                          fem_mad(a->at[i][1], b->at[i][1], a->at[i][2] * b->at[i][2]));
    return rows[0] + rows[1] + rows[2];
}

FEM_INLINE fem_lanes_mat3 fem_lanes_mat_cofactor(const fem_lanes_mat3 *m)
{
    fem_lanes_mat3 cofactor;
    FEM_UNROLL
    for (int e = 0; e < 9; e++) {
        int i = (e / 3 + 1) % 3, k = (i + 1) % 3, j = (e + 1) % 3, l = (j + 1) % 3;
        cofactor.at[e / 3][e % 3] = fem_mad(m->at[i][j], m->at[k][l], -(m->at[i][l] * m->at[k][j]));
    }
    return cofactor;
}

static inline void fem_lanes_mat_set(fem_lanes_mat3 *lanes, size_t lane, fem_mat3 m)
{
    for (int e = 0; e < 9; e++)
        lanes->at[e / 3][e % 3][lane] = (float)m.row[e / 3].at[e % 3];
}

static inline fem_mat3 fem_lanes_mat_get(const fem_lanes_mat3 *lanes, size_t lane)
{
    fem_mat3 m;
    for (int e = 0; e < 9; e++)
        m.row[e / 3].at[e % 3] = lanes->at[e / 3][e % 3][lane];
    return m;
}

FEM_INLINE fem_float4 fem_float4_from(fem_vec3 a)
{
    return (fem_float4){(float)a.x, (float)a.y, (float)a.z, 0};
}
FEM_INLINE fem_vec3 fem_from_float4(fem_float4 a)
{
    return fem_vec(a[0], a[1], a[2]);
}

/* a + s b */
FEM_INLINE fem_float4 fem_float4_add_scaled(fem_float4 a, float s, fem_float4 b)
{
    return fem_float4_mad(fem_float4_all(s), b, a);
}

/* The fourth number of the result is 0. */
FEM_INLINE fem_float4 fem_float4_cross(fem_float4 a, fem_float4 b)
{
    fem_float4 c = a * __builtin_shufflevector(b, b, 1, 2, 0, 3) -
                   __builtin_shufflevector(a, a, 1, 2, 0, 3) * b;
    return __builtin_shufflevector(c, c, 1, 2, 0, 3);
}

/* A 3 x 3 matrix for quads. */
typedef struct {
    fem_float4 column[3];
} fem_float4_mat3;

FEM_INLINE fem_float4_mat3 fem_float4_mat_from(fem_mat3 m)
{
    return (fem_float4_mat3){{fem_float4_from(fem_mat_column(m, 0)),
                              fem_float4_from(fem_mat_column(m, 1)),
                              fem_float4_from(fem_mat_column(m, 2))}};
}
FEM_INLINE fem_mat3 fem_mat_from_float4(const fem_float4_mat3 *m)
{
    return fem_mat_transpose(fem_mat_rows(fem_from_float4(m->column[0]),
                                          fem_from_float4(m->column[1]),
                                          fem_from_float4(m->column[2])));
}
FEM_INLINE fem_float4 fem_float4_apply(const fem_float4_mat3 *m, fem_float4 a)
{
    return fem_float4_add_scaled(fem_float4_add_scaled(m->column[0] * a[0], a[1], m->column[1]),
                                 a[2], m->column[2]);
}

/* The products of a vector with the columns of a matrix. */
FEM_INLINE fem_float4 fem_float4_apply_transposed(const fem_float4_mat3 *m, fem_float4 a)
{
    fem_float4 x = m->column[0] * a, y = m->column[1] * a, z = m->column[2] * a;
    fem_float4 low = __builtin_shufflevector(x, y, 0, 4, 1, 5);
    fem_float4 high = __builtin_shufflevector(x, y, 2, 6, 3, 7);
    return __builtin_shufflevector(low, z, 0, 1, 4, 4) +
           __builtin_shufflevector(low, z, 2, 3, 5, 5) +
           __builtin_shufflevector(high, z, 0, 1, 6, 6);
}

#endif
