/* Cholesky factors of a sparse symmetric matrix with 3 or 6 unknowns a node.
 *
 * The method is multifrontal (Duff and Reid 1983) on a nested dissection: each separator is one
 * dense front. It factors in double precision and keeps the factor in single, which costs a solve
 * only the square root of the condition number in accuracy. Results do not depend on the team. */
#ifndef FEM_SPARSE_CHOLESKY_H
#define FEM_SPARSE_CHOLESKY_H

#include "base/lanes.h"
#include "base/parallel.h"
#include "sparse/dissect.h"

enum { FEM_TILE = 12, FEM_MOST_ROUNDS = 4 };

/* Its nodes are the separator's, and then the later ones that its subtree touches. */
typedef struct {
    fem_separator pivots;
    uint32_t size;      /* in nodes */
    uint32_t parent;    /* or FEM_NONE */
    uint32_t subtree;   /* the first front under it */
    uint32_t *onward;   /* for each node after the pivots, its place in the parent */
    size_t dense;       /* where its matrix is in `scratch` */
    size_t factor, own; /* where its columns are in `factor`, and its vector in `vectors` */
} fem_front;

typedef struct {
    size_t node_count, width;
    uint32_t *order, *ranks; /* each the other's inverse */

    /* The matrix: for each rank, the blocks with itself and with later ranks, each by columns. */
    uint32_t *starts, *rows;
    uint32_t *places; /* of those rows in the column's front */
    double *blocks;

    size_t front_count;
    fem_front *fronts;
    /* Round r has the fronts at depth r, which can be done side by side; the last, with their
     * subtrees. */
    size_t round_count;
    uint32_t rounds[FEM_MOST_ROUNDS][1 << FEM_MOST_ROUNDS], round_sizes[FEM_MOST_ROUNDS];

    size_t factor_count;
    float *factor;
    float *vectors;
    double *scratch;
    double work; /* multiplications in a factoring; a solve takes 2 * factor_count */
} fem_cholesky;

/* Lays out a matrix of zeros for a graph of at least one node. */
void fem_cholesky_plan(fem_cholesky *matrix, const fem_groups *graph, const fem_vec3 *places,
                       size_t node_count, size_t width, fem_pool *pool);
void fem_cholesky_clear(const fem_cholesky *matrix);

/* Adds the `size` x `size` numbers block[i * stride + j] at unknowns (offset + i, offset + j) of
 * nodes a and b, which are neighbours, and so their transpose at b and a; or once, if a is b. */
void fem_cholesky_add(const fem_cholesky *matrix, size_t a, size_t b, const double *block,
                      size_t stride, size_t offset, size_t size);

/* A pivot that is not positive is replaced, so the factor is always of a definite matrix. */
typedef void fem_cholesky_function(const fem_cholesky *matrix, fem_team *team);
FEM_DECLARE_VARIANTS(fem_cholesky_function, fem_cholesky_factor);

/* Solves in place, for `width` numbers at each node. */
typedef void fem_cholesky_solver(const fem_cholesky *matrix, float *vector, fem_team *team);
FEM_DECLARE_VARIANTS(fem_cholesky_solver, fem_cholesky_solve);

/* A front's lower triangle is stored in tiles of FEM_TILE rows, each by columns. */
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

#endif
