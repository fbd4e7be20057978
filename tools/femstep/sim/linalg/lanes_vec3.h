/* Eight 3-vectors, one to a SIMD lane. */
#ifndef SIM_LINALG_LANES_VEC3_H
#define SIM_LINALG_LANES_VEC3_H

#include "base/lanes.h"

/* How many runs of `size` hold `count` items. */
static inline size_t sim_ceil_div(size_t count, size_t size)
{
    return (count + size - 1) / size;
}

typedef struct {
    fem_lanes at[3];
} sim_lanes_vec3;

static inline void sim_lanes_vec_set(sim_lanes_vec3 *lanes, size_t lane, fem_vec3 a)
{
    for (int i = 0; i < 3; i++)
        lanes->at[i][lane] = (float)a.at[i];
}

FEM_INLINE sim_lanes_vec3 sim_lanes_add(sim_lanes_vec3 a, sim_lanes_vec3 b)
{
    return (sim_lanes_vec3){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
}

FEM_INLINE sim_lanes_vec3 sim_lanes_sub(sim_lanes_vec3 a, sim_lanes_vec3 b)
{
    return (sim_lanes_vec3){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

FEM_INLINE sim_lanes_vec3 sim_lanes_scale(sim_lanes_vec3 a, fem_lanes s)
{
    return (sim_lanes_vec3){{a.at[0] * s, a.at[1] * s, a.at[2] * s}};
}

/* a + s b */
FEM_INLINE sim_lanes_vec3 sim_lanes_add_scaled(sim_lanes_vec3 a, fem_lanes s, sim_lanes_vec3 b)
{
    return (sim_lanes_vec3){
        {fem_mad(s, b.at[0], a.at[0]), fem_mad(s, b.at[1], a.at[1]), fem_mad(s, b.at[2], a.at[2])}};
}

FEM_INLINE fem_lanes sim_lanes_inner(const fem_lanes a[3], const fem_lanes b[3])
{
    return fem_mad(a[0], b[0], fem_mad(a[1], b[1], a[2] * b[2]));
}

FEM_INLINE fem_lanes sim_lanes_dot(sim_lanes_vec3 a, sim_lanes_vec3 b)
{
    return sim_lanes_inner(a.at, b.at);
}

FEM_INLINE sim_lanes_vec3 sim_lanes_cross(sim_lanes_vec3 a, sim_lanes_vec3 b)
{
    return (sim_lanes_vec3){{fem_mad(a.at[1], b.at[2], -(a.at[2] * b.at[1])),
                             fem_mad(a.at[2], b.at[0], -(a.at[0] * b.at[2])),
                             fem_mad(a.at[0], b.at[1], -(a.at[1] * b.at[0]))}};
}

FEM_INLINE sim_lanes_vec3 sim_lanes_from_float4(const fem_float4 vectors[FEM_LANES])
{
    fem_lanes rows[4];
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        rows[i] = fem_lanes_join(vectors[i], vectors[i + 4]);
    fem_lanes_transpose(rows);
    return (sim_lanes_vec3){{rows[0], rows[1], rows[2]}};
}

FEM_INLINE void sim_lanes_to_float4(fem_float4 vectors[FEM_LANES], const fem_lanes vector[3])
{
    fem_lanes rows[4] = {vector[0], vector[1], vector[2]};
    fem_lanes_transpose(rows);
    FEM_UNROLL
    for (int i = 0; i < 4; i++) {
        vectors[i] = fem_lanes_low(rows[i]);
        vectors[i + 4] = fem_lanes_high(rows[i]);
    }
}

/* m += a b^T */
FEM_INLINE void sim_lanes_add_outer(fem_lanes_mat3 *m, const fem_lanes a[3], const fem_lanes b[3])
{
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        m->at[e / 3][e % 3] = fem_mad(a[e / 3], b[e % 3], m->at[e / 3][e % 3]);
}

FEM_INLINE fem_float4 sim_lane_float4(const fem_lanes vector[3], size_t lane)
{
    return (fem_float4){vector[0][lane], vector[1][lane], vector[2][lane], 0};
}

#endif
