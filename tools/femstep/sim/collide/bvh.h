/* A BVH of AABBs over triangles, with four children to a node, in single precision. */
#ifndef SIM_COLLIDE_BVH_H
#define SIM_COLLIDE_BVH_H

#include "base/memory.h"
#include "base/vec.h"

typedef float sim_floats4 __attribute__((vector_size(16)));
typedef int32_t sim_flags4 __attribute__((vector_size(16))); /* 0 or -1 in each lane */

#define SIM_BVH_LEAF 0x80000000U /* marks a child that is a triangle */

typedef struct {
    sim_floats4 low[3], high[3]; /* by axis, a lane for each child; low > high if it is absent */
    uint32_t children[4];        /* FEM_NONE if absent */
} sim_bvh_node;

/* Splits are even: 2^31 triangles make 16 levels, each with three children on the stack. */
enum { SIM_BVH_STACK = 64 };

/* Node 0 is the root, and children come after their parent. */
typedef FEM_LIST(sim_bvh_node) sim_bvh;

/* Spelt out, these stay in registers where a loop over the axes would not. */
static inline fem_vec3 sim_vec_min(fem_vec3 a, fem_vec3 b)
{
    return fem_vec(fem_min(a.x, b.x), fem_min(a.y, b.y), fem_min(a.z, b.z));
}
static inline fem_vec3 sim_vec_max(fem_vec3 a, fem_vec3 b)
{
    return fem_vec(fem_max(a.x, b.x), fem_max(a.y, b.y), fem_max(a.z, b.z));
}
static inline fem_vec3 sim_vec_abs(fem_vec3 a)
{
    return fem_vec(fabs(a.x), fabs(a.y), fabs(a.z));
}
static inline fem_vec3 sim_vec_all(double a)
{
    return fem_vec(a, a, a);
}
static inline fem_aabb sim_aabb_about(fem_vec3 centre, fem_vec3 half_size)
{
    return (fem_aabb){fem_sub(centre, half_size), fem_add(centre, half_size)};
}
static inline int sim_aabb_longest_axis(fem_aabb box)
{
    fem_vec3 size = fem_aabb_size(box);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}
static inline void sim_aabb_include(fem_aabb *box, fem_vec3 point)
{
    box->low = sim_vec_min(box->low, point);
    box->high = sim_vec_max(box->high, point);
}

/* A box about `centre` that moves by `travel`. */
typedef struct {
    fem_vec3 centre, half_size, travel;
} sim_sweep;

/* Builds the hierarchy; sim_bvh_fit sets its boxes. */
void sim_bvh_build(sim_bvh *tree, const fem_vec3 *points, const uint32_t (*triangles)[3],
                   size_t triangle_count);

/* Refits to the triangles as they sweep from `points` to `points` + `moves`, which may be NULL. */
void sim_bvh_fit(sim_bvh *tree, const fem_vec3 *points, const fem_vec3 *moves,
                 const uint32_t (*triangles)[3]);

/* Replaces `found` by the triangles whose AABBs the sweep overlaps. */
void sim_bvh_find(const sim_bvh *tree, const sim_sweep *sweep, fem_indices *found);

#endif
