/* Cholesky factors of a sparse symmetric matrix with 3 or 6 unknowns a node.
 *
 * The method is multifrontal (Duff and Reid 1983) on a nested dissection: each separator is one
 * dense front. It factors in double precision and keeps the factor in single, which costs a solve
 * only the square root of the condition number in accuracy. A matrix that is well enough
 * conditioned can have a half-precision factor instead, which is twice as fast and good for a
 * preconditioner. Results do not depend on the threads. */
#ifndef FEM_MECHANICS_SPARSE_CHOLESKY_H
#define FEM_MECHANICS_SPARSE_CHOLESKY_H

#include "base/lanes.h"
#include "base/parallel.h"
#include "mechanics/sparse/dissect.h"

enum { FEM_MAX_FRONT_LEVELS = 4 };

/* Its nodes are the separator's, and then the later ones that its subtree touches. */
typedef struct {
    fem_dissection_node pivots;
    uint32_t size;         /* in nodes */
    uint32_t parent;       /* or FEM_NONE */
    uint32_t subtree;      /* the first front under it */
    uint32_t *parent_rows; /* for each node after the pivots, its place in the parent */
    size_t dense;          /* where its matrix is in `scratch` */
    size_t factor, vector; /* where its columns are in `factor`, and its vector in `vectors` */
    size_t half_factor;    /* where its columns are in a half-precision factor */
} fem_front;

typedef struct {
    size_t node_count, width;
    uint32_t *order, *ranks; /* each the other's inverse */

    /* The matrix: for each rank, the blocks with itself and with later ranks, each by columns. */
    uint32_t *starts, *rows;
    uint32_t *front_rows; /* of those rows in the column's front */
    double *blocks;

    size_t front_count;
    fem_front *fronts;
    /* Level r has the fronts at depth r, which can be done side by side; the last, with their
     * subtrees. */
    size_t level_count;
    uint32_t levels[FEM_MAX_FRONT_LEVELS][1 << FEM_MAX_FRONT_LEVELS],
        level_sizes[FEM_MAX_FRONT_LEVELS];

    bool half_precision;
    size_t factor_count, half_count; /* the floats that each kind of factor takes */
    size_t kept_count; /* the floats from `factor` on that a solve needs, with `half_precision` */
    float *factor;
    float *scales; /* of a half-precision factor's rows, by rank */
    float *vectors, *intermediate;
    double *scratch;
    size_t vector_count, scratch_count;
    double work; /* multiplications in a factoring; a solve takes 2 * factor_count */
} fem_cholesky;

/* The symbolic factorisation for a graph of at least one node: a pattern, with no numbers. */
void fem_cholesky_analyse(fem_cholesky *matrix, const fem_groups *graph, const fem_vec3 *places,
                          size_t node_count, size_t width, fem_pool *pool);
/* A matrix of zeros that shares a pattern, with room for its factor; the second has none. */
fem_cholesky fem_cholesky_new(const fem_cholesky *pattern, fem_pool *pool);
fem_cholesky fem_cholesky_new_matrix(const fem_cholesky *pattern, fem_pool *pool);

void fem_cholesky_clear(const fem_cholesky *matrix);

/* Adds the `size` x `size` numbers block[i * stride + j] at unknowns (offset + i, offset + j) of
 * nodes a and b, which are neighbours, and so their transpose at b and a; or once, if a is b. */
void fem_cholesky_add(const fem_cholesky *matrix, size_t a, size_t b, const double *block,
                      size_t stride, size_t offset, size_t size);

/* The block of two such nodes. Its columns are those of the one with the lower rank. */
FEM_INLINE double *fem_cholesky_block(const fem_cholesky *matrix, size_t a, size_t b)
{
    uint32_t first = matrix->ranks[a], second = matrix->ranks[b];
    size_t at = matrix->starts[FEM_MIN(first, second)];
    while (matrix->rows[at] != FEM_MAX(first, second))
        at++;
    return matrix->blocks + at * matrix->width * matrix->width;
}

/* Chooses the kind of the next factor. `least` times `scale` is a bound from below on the matrix,
 * by a diagonal one with a number for the first three unknowns of each node and, after all those,
 * one for the other three: a body's inertia, say. The factor will be in half precision if the
 * matrix has width 6 and is not too far above that. Stiff springs to the ground do no harm, and are
 * best added afterwards. */
void fem_cholesky_choose_precision(fem_cholesky *matrix, const float *least, double scale);

/* A pivot that is not positive is replaced, so the factor is always of a definite matrix. */
typedef void fem_cholesky_function(const fem_cholesky *matrix, const fem_threads *threads);
FEM_DECLARE_VARIANTS(fem_cholesky_function, fem_cholesky_factor);

/* Solves in place, for `width` numbers at each node. */
typedef void fem_cholesky_solver(const fem_cholesky *matrix, float *vector,
                                 const fem_threads *threads);
FEM_DECLARE_VARIANTS(fem_cholesky_solver, fem_cholesky_solve);

#endif
