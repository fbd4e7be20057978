/* Products of long vectors, and of the sparse matrices with them, in double precision. */
#ifndef FEMMODES_VECTORS_H
#define FEMMODES_VECTORS_H

#include "mechanics/sparse/cholesky.h"

/* Each is aligned as a pool's blocks are, and its length is a multiple of 4. */
typedef struct {
    double **items;
    size_t count, length;
} vector_set;

static inline vector_set vectors_range(vector_set all, size_t first, size_t count)
{
    return (vector_set){all.items + first, count, all.length};
}

/* products[j * a.count + i] = a_i . b_j */
typedef void vectors_dot_function(double *products, vector_set a, vector_set b);
FEM_DECLARE_VARIANTS(vectors_dot_function, vectors_dot);

/* sums_j += scale * sum over i of weights[j * terms.count + i] terms_i */
typedef void vectors_add_function(vector_set sums, double scale, vector_set terms,
                                  const double *weights);
FEM_DECLARE_VARIANTS(vectors_add_function, vectors_add);

/* Adds the symmetric matrix times x to y. */
typedef void matrix_apply_function(double *y, const fem_cholesky *matrix, const double *x);
FEM_DECLARE_VARIANTS(matrix_apply_function, matrix_apply);

static inline double vector_dot(double *a, double *b, size_t length)
{
    double product = 0;
    FEM_DISPATCH(vectors_dot)(&product, (vector_set){&a, 1, length}, (vector_set){&b, 1, length});
    return product;
}

static inline void vector_add(double *sum, double scale, double *term, size_t length)
{
    FEM_DISPATCH(vectors_add)
    ((vector_set){&sum, 1, length}, scale, (vector_set){&term, 1, length}, &(double){1});
}

#endif
