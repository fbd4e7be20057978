/* The basis functions along one axis of a lattice. */
#ifndef FEMWARP_LATTICE_BASIS_H
#define FEMWARP_LATTICE_BASIS_H

#include "base/vec.h"

enum { MAX_ROW_POINTS = 32 };

typedef enum { BERNSTEIN, BSPLINE } basis;
extern const char *const BASIS_NAMES[2];

typedef struct {
    size_t count;
    size_t points[MAX_ROW_POINTS];
    double values[MAX_ROW_POINTS], slopes[MAX_ROW_POINTS];
} row_weights;

/* The parameter runs from 0 to 1, and the functions are extrapolated linearly beyond, so evenly
 * spaced points give the identity everywhere. A closed row is a periodic cubic B-spline. */
void basis_weights(row_weights *out, basis kind, size_t point_count, bool closed, double at);

/* 6 t^5 - 15 t^4 + 10 t^3, for t clamped to 0..1. */
static inline double smootherstep(double t, double *slope)
{
    t = fem_clamp(t, 0, 1);
    *slope = 30 * t * t * (1 - t) * (1 - t);
    return t * t * t * (10 + t * (6 * t - 15));
}

#endif
