/* Cholesky factors of a symmetric matrix of 3 x 3 blocks whose rows start near the diagonal.
 *
 * Each row is stored whole from its first block to the diagonal, padded with zeros to multiples of
 * eight columns, so that all the work is dot products of aligned vectors. */
#ifndef SIM_LINALG_SKYLINE_H
#define SIM_LINALG_SKYLINE_H

#include "base/memory.h"
#include "linalg/lanes_vec3.h"

typedef struct {
    uint32_t first;          /* block column */
    uint32_t column, length; /* of each of its three padded rows, in numbers */
    size_t start;            /* of those rows among the values */
} sim_skyline_row;

typedef struct {
    size_t size; /* in blocks */
    sim_skyline_row *rows;
    size_t value_count;
    size_t vector_length; /* a vector has room for this many numbers: at least 3 * (size + 1) */
    float *factor;        /* below the diagonal blocks */
    float (*pivots)[6];   /* each diagonal block's inverse, by rows of its lower triangle */
} sim_skyline;

/* Lays out the rows. The caller allocates `factor` and `pivots`. */
void sim_skyline_shape(sim_skyline *skyline, const uint32_t *first_columns, size_t size,
                       fem_pool *pool);

/* Where entry (3 a + i, column) is among the values. */
static inline size_t sim_skyline_at(const sim_skyline *skyline, size_t a, size_t i, size_t column)
{
    const sim_skyline_row *row = &skyline->rows[a];
    return row->start + i * row->length + column - row->column;
}

/* Adds to block (a, b) with b <= a, or its transpose to (b, a). */
void sim_skyline_add(const sim_skyline *skyline, double *values, size_t a, size_t b,
                     const fem_mat3 *block);

/* Factors in double precision, overwriting `values`, and keeps the factor in single. An unknown
 * that depends on earlier ones is left out. */
typedef void sim_skyline_factor_function(sim_skyline *skyline, double *values);
FEM_DECLARE_VARIANTS(sim_skyline_factor_function, sim_skyline_factor);

/* Solves in place. The vector is aligned, and finite throughout. */
typedef void sim_skyline_solve_function(const sim_skyline *skyline, float *vector);
FEM_DECLARE_VARIANTS(sim_skyline_solve_function, sim_skyline_solve);

#endif
