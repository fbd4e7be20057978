/* One eigenvalue of a small, dense, symmetric matrix. */
#ifndef FEMASSEMBLE_EIGEN_H
#define FEMASSEMBLE_EIGEN_H

#include <stddef.h>

/* The eigenvalue that has `rank` others below it, of a positive semidefinite matrix of size x size
 * numbers, which is overwritten. One that drowns in rounding comes out as the level of that
 * rounding, never as 0. */
double eigenvalue(double *matrix, size_t size, size_t rank);

#endif
