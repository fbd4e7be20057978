/* The eigenvalues of a small symmetric matrix. */
#ifndef FEMMODES_DENSE_H
#define FEMMODES_DENSE_H

#include <stddef.h>

/* Sets the values, the largest first, and their vectors as the rows of `vectors`. Both matrices are
 * `size` x `size`, and `matrix` is overwritten. */
void dense_eigen(double *values, double *vectors, double *matrix, size_t size);

#endif
