/* What the two kinds of factor share: the traversal of the fronts, and their layouts. */
#ifndef FEM_MECHANICS_SPARSE_FRONTS_H
#define FEM_MECHANICS_SPARSE_FRONTS_H

#include "mechanics/sparse/cholesky.h"

#include <string.h>

typedef struct fem_front_walk fem_front_walk;
struct fem_front_walk {
    const fem_cholesky *matrix;
    void (*visit)(const fem_front_walk *walk, const fem_front *front);
    float *vector;
    bool downward; /* parents before their children */
    size_t level;
};

void fem_fronts_walk(fem_front_walk walk, const fem_threads *threads);

FEM_DECLARE_VARIANTS(fem_cholesky_function, fem_half_factor);
FEM_DECLARE_VARIANTS(fem_cholesky_solver, fem_half_solve);

/* The vectors that a front's rows fill. */
static inline size_t fem_front_chunks(const fem_front *front, size_t width)
{
    return (front->size * width + FEM_LANES - 1) / FEM_LANES;
}

/* Exact: a front's lower triangle is stored in tiles of FEM_TILE rows, each by columns. */
enum { FEM_TILE = 12 };

static inline size_t fem_tile_start(size_t tile)
{
    return (size_t)FEM_TILE * FEM_TILE * (tile * (tile + 1) / 2);
}

/* Three columns of the factor are stored together: the six numbers of their own triangle in one
 * vector, and then three vectors for each eight rows below it. */
static inline size_t fem_first_chunk(size_t column)
{
    return (column + 3) / FEM_LANES;
}

/* Half precision: a front is stored by columns, this many vectors apart. An odd number of cache
 * lines spreads a row over the cache. */
static inline size_t fem_half_stride(const fem_front *front)
{
    return ((fem_front_chunks(front, 6) + 1) / 2 | 1) * 2;
}

/* A node's six columns of the factor are stored together: six vectors for its own triangle, and
 * then three for each eight rows below it. */
static inline size_t fem_half_first_chunk(size_t pivot)
{
    return 6 * (pivot + 1) / FEM_LANES;
}

static inline size_t fem_half_panel_size(size_t pivot, size_t chunks)
{
    return 6 + 3 * (chunks - fem_half_first_chunk(pivot));
}

typedef float fem_four_floats __attribute__((vector_size(16), aligned(4), may_alias));
typedef float fem_two_floats __attribute__((vector_size(8), aligned(4), may_alias));

/* For the 3 or 6 numbers of a node. */
FEM_INLINE void fem_add_floats(float *into, const float *from, size_t width)
{
    if (width == 6)
        *(fem_four_floats *)into += *(const fem_four_floats *)from;
    else
        into[0] += from[0];
    *(fem_two_floats *)(into + width - 2) += *(const fem_two_floats *)(from + width - 2);
}

/* The extend-add of a forward solve: sums the children's updates into a front's vector. */
FEM_INLINE float *fem_front_gather_children(const fem_cholesky *matrix, const fem_front *front,
                                            size_t width)
{
    float *own = matrix->vectors + front->vector;
    memset(own, 0, fem_front_chunks(front, width) * sizeof(fem_lanes));
    for (int c = 0; c < 2; c++) {
        if (front->pivots.children[c] == FEM_NONE)
            continue;
        const fem_front *child = &matrix->fronts[front->pivots.children[c]];
        const float *from = matrix->vectors + child->vector + child->pivots.count * width;
        const uint32_t *onward = child->parent_rows;
        for (size_t i = 0, border = child->size - child->pivots.count; i < border; i++)
            fem_add_floats(own + onward[i] * width, from + i * width, width);
    }
    return own;
}

/* Copies the solution on a front's border from its parent's vector to its own. */
FEM_INLINE float *fem_front_gather_parent(const fem_cholesky *matrix, const fem_front *front,
                                          size_t width)
{
    float *own = matrix->vectors + front->vector;
    size_t pivots = front->pivots.count, border = front->size - pivots;
    const float *from = border ? matrix->vectors + matrix->fronts[front->parent].vector : NULL;
    const uint32_t *onward = front->parent_rows;
    for (size_t i = 0; i < border; i++)
        memcpy(own + (pivots + i) * width, from + onward[i] * width, width * sizeof *own);
    return own;
}

#endif
