/* A hierarchy of boxes over triangles, four children to a node, in single precision. */
#ifndef FEMSTEP_COLLIDE_BOXTREE_H
#define FEMSTEP_COLLIDE_BOXTREE_H

#include "base/memory.h"
#include "base/vec.h"

typedef float fem_floats4 __attribute__((vector_size(16)));
typedef int32_t fem_flags4 __attribute__((vector_size(16))); /* 0 or -1 in each lane */

#define FEM_BOXTREE_LEAF 0x80000000U /* marks a child that is a triangle */

typedef struct {
    fem_floats4 low[3], high[3]; /* by axis, a lane for each child; inside out where none is */
    uint32_t children[4];        /* FEM_NONE where none is */
} fem_boxtree_node;

/* Node 0 is the root, and children come after their parent. */
typedef FEM_LIST(fem_boxtree_node) fem_boxtree;

/* Spelt out, these stay in registers where a loop over the axes would not. */
static inline fem_vec3 fem_lowest(fem_vec3 a, fem_vec3 b)
{
    return fem_vec(fem_min(a.x, b.x), fem_min(a.y, b.y), fem_min(a.z, b.z));
}
static inline fem_vec3 fem_highest(fem_vec3 a, fem_vec3 b)
{
    return fem_vec(fem_max(a.x, b.x), fem_max(a.y, b.y), fem_max(a.z, b.z));
}
static inline fem_vec3 fem_absolute(fem_vec3 a)
{
    return fem_vec(fabs(a.x), fabs(a.y), fabs(a.z));
}
static inline void fem_box_widen(fem_aabb *box, fem_vec3 point)
{
    box->low = fem_lowest(box->low, point);
    box->high = fem_highest(box->high, point);
}

/* A box about `centre` that moves by `travel`. */
typedef struct {
    fem_vec3 centre, half_size, travel;
} fem_sweep;

/* The box round its whole way. */
static inline fem_aabb fem_sweep_box(const fem_sweep *sweep)
{
    fem_vec3 end = fem_add(sweep->centre, sweep->travel);
    return (fem_aabb){fem_sub(fem_lowest(sweep->centre, end), sweep->half_size),
                      fem_add(fem_highest(sweep->centre, end), sweep->half_size)};
}

/* Arranges the nodes; their boxes are left to fem_boxtree_fit. */
void fem_boxtree_build(fem_boxtree *tree, const fem_vec3 *points, const uint32_t (*triangles)[3],
                       size_t triangle_count);

/* Fits the boxes round the triangles on their whole way from `points` to `points` + `moves`.
 * `moves` may be NULL. */
void fem_boxtree_fit(fem_boxtree *tree, const fem_vec3 *points, const fem_vec3 *moves,
                     const uint32_t (*triangles)[3]);

/* Replaces `found` by the triangles whose boxes the sweep meets. */
void fem_boxtree_find(const fem_boxtree *tree, const fem_sweep *sweep, fem_indices *found);

#endif
