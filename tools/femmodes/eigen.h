/* The largest eigenvalues of B x = value (K + shift M) x, on a structure's free unknowns and apart
 * from its rigid motions. B is its mass for vibration, and minus the geometric stiffness for
 * buckling. */
#ifndef FEMMODES_EIGEN_H
#define FEMMODES_EIGEN_H

#include "structure.h"

typedef struct {
    double *values;    /* falling, and above 0 */
    vector_set shapes; /* there may be fewer than were wanted */
} eigenpairs;

/* The arrays come from the structure's pool. */
fem_status eigen_solve(eigenpairs *found, structure *s, const fem_cholesky *b, double shift,
                       size_t wanted, fem_error *err);

#endif
