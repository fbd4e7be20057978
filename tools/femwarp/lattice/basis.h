/* The weights of a row of a lattice's points, at a place along it. */
#ifndef FEMWARP_LATTICE_BASIS_H
#define FEMWARP_LATTICE_BASIS_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_ROW_POINTS = 32 };

typedef enum { BERNSTEIN, BSPLINE } basis;
extern const char *const BASIS_NAMES[2];

typedef struct {
    size_t count;
    size_t points[MOST_ROW_POINTS];
    double values[MOST_ROW_POINTS], slopes[MOST_ROW_POINTS];
} row_weights;

/* The row runs from 0 to 1, and the weights go straight on beyond its ends. Evenly spaced points
 * so give the identity everywhere. A closed row is a periodic cubic B-spline in either basis. */
void basis_weights(row_weights *out, basis kind, size_t point_count, bool closed, double at);

#endif
