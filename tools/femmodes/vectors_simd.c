#include "vectors.h"

#include <string.h>

enum { RUN = 128 }; /* groups of four numbers: a run of every vector stays in the cache */

void FEM_VARIANT(vectors_dot)(double *products, vector_set a, vector_set b)
{
    memset(products, 0, a.count * b.count * sizeof *products);
    for (size_t first = 0; first < a.length / 4; first += RUN) {
        size_t end = FEM_MIN(first + RUN, a.length / 4);
        for (size_t p = 0; p < a.count * b.count; p++) {
            const fem_double4 *left = (const fem_double4 *)a.items[p / b.count],
                              *right = (const fem_double4 *)b.items[p % b.count];
            fem_double4 sums[4] = {{0}};
            size_t k = first;
            for (; k + 4 <= end; k += 4) {
                FEM_UNROLL
                for (size_t i = 0; i < 4; i++)
                    sums[i] = fem_double4_mad(left[k + i], right[k + i], sums[i]);
            }
            for (; k < end; k++)
                sums[0] = fem_double4_mad(left[k], right[k], sums[0]);
            fem_double4 sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            products[p % b.count * a.count + p / b.count] += (sum[0] + sum[1]) + (sum[2] + sum[3]);
        }
    }
}

void FEM_VARIANT(vectors_add)(vector_set sums, double scale, vector_set terms,
                              const double *weights)
{
    for (size_t first = 0; first < sums.length / 4; first += RUN) {
        size_t end = FEM_MIN(first + RUN, sums.length / 4);
        for (size_t p = 0; p < sums.count * terms.count; p++) {
            fem_double4 *sum = (fem_double4 *)sums.items[p / terms.count];
            const fem_double4 *term = (const fem_double4 *)terms.items[p % terms.count];
            double w = scale * weights[p];
            for (size_t k = first; k < end; k++)
                sum[k] = fem_double4_mad((fem_double4){w, w, w, w}, term[k], sum[k]);
        }
    }
}

FEM_INLINE void apply(double *restrict y, const fem_cholesky *matrix, const double *restrict x,
                      size_t width)
{
    for (size_t rank = 0; rank < matrix->node_count; rank++) {
        size_t column = width * matrix->order[rank];
        double own[6] = {0};
        for (size_t b = matrix->starts[rank]; b < matrix->starts[rank + 1]; b++) {
            const double *block = matrix->blocks + b * width * width;
            size_t row = width * matrix->order[matrix->rows[b]];
            FEM_UNROLL
            for (size_t i = 0; i < width; i++) {
                double sum = 0;
                FEM_UNROLL
                for (size_t j = 0; j < width; j++) {
                    sum += block[j * width + i] * x[column + j];
                    own[j] += block[j * width + i] * x[row + i];
                }
                y[row + i] += row == column ? 0 : sum;
            }
        }
        for (size_t j = 0; j < width; j++)
            y[column + j] += own[j];
    }
}

void FEM_VARIANT(matrix_apply)(double *y, const fem_cholesky *matrix, const double *x)
{
    if (matrix->width == 6)
        apply(y, matrix, x, 6);
    else
        apply(y, matrix, x, 3);
}
