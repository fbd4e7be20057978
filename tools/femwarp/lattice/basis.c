#include "lattice/basis.h"

#include "base/vec.h"

const char *const BASIS_NAMES[2] = {"bernstein", "bspline"};

/* De Casteljau's recurrence, with B'(i, n) = n (B(i - 1, n - 1) - B(i, n - 1)). */
static void bernstein(row_weights *out, size_t count, double t)
{
    double *values = out->values;
    values[0] = 1;
    for (size_t degree = 1; degree < count; degree++) {
        double before = 0;
        values[degree] = 0;
        for (size_t i = 0; i <= degree; i++) {
            double own = values[i];
            values[i] = t * before + (1 - t) * own;
            out->slopes[i] = (double)degree * (before - own);
            out->points[i] = i;
            before = own;
        }
    }
    out->count = count;
}

/* The point beyond an open end is the mirror image of the last but one, P[-1] = 2 P[0] - P[1], so
 * that the spline reaches its ends. */
static void fold_ends(double weights[4], bool first, bool last)
{
    if (first) {
        weights[1] += 2 * weights[0];
        weights[2] -= weights[0];
    }
    if (last) {
        weights[2] += 2 * weights[3];
        weights[1] -= weights[3];
    }
}

static void bspline(row_weights *out, size_t count, bool closed, double at)
{
    double cells = (double)(closed ? count : count - 1);
    size_t cell = (size_t)fem_clamp(at * cells, 0, cells - 1);
    double t = at * cells - (double)cell, s = 1 - t;
    double values[4] = {s * s * s / 6, 2.0 / 3 - t * t * (1 - t / 2), 2.0 / 3 - s * s * (1 - s / 2),
                        t * t * t / 6};
    double slopes[4] = {-s * s / 2, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t / 2};
    bool first = !closed && cell == 0, last = !closed && cell + 2 == count;
    fold_ends(values, first, last);
    fold_ends(slopes, first, last);
    out->count = 0;
    for (size_t i = first; i < 4U - last; i++, out->count++) {
        out->points[out->count] = (cell + i + count - 1) % count;
        out->values[out->count] = values[i];
        out->slopes[out->count] = slopes[i] * cells;
    }
}

void basis_weights(row_weights *out, basis kind, size_t point_count, bool closed, double at)
{
    double within = fem_clamp(closed ? at - floor(at) : at, 0, 1);
    if (kind == BERNSTEIN && !closed)
        bernstein(out, point_count, within);
    else
        bspline(out, point_count, closed, within);
    for (size_t i = 0; !closed && within != at && i < out->count; i++)
        out->values[i] += (at - within) * out->slopes[i];
}
