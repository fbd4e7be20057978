#include "frequency.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>

/* Householder's reflection I - 2 v v^T, on both sides, that clears column k below row k + 1.
 * Only the diagonal and the entries just under it are meaningful afterwards. */
static void reflect(double *a, size_t n, size_t k, double *v, double *w)
{
    double square = 0, top = a[(k + 1) * n + k];
    for (size_t i = k + 1; i < n; i++) {
        v[i] = a[i * n + k];
        square += v[i] * v[i];
    }
    double length = copysign(sqrt(square), top), scale = sqrt(2 * (square + length * top));
    if (!(scale > 0))
        return;
    v[k + 1] += length;
    a[(k + 1) * n + k] = -length;
    for (size_t i = k + 1; i < n; i++)
        v[i] /= scale;

    double along = 0;
    for (size_t i = k + 1; i < n; i++) {
        w[i] = 0;
        for (size_t j = k + 1; j < n; j++)
            w[i] += a[i * n + j] * v[j];
        along += w[i] * v[i];
    }
    for (size_t i = k + 1; i < n; i++)
        w[i] -= along * v[i];
    for (size_t i = k + 1; i < n; i++)
        for (size_t j = k + 1; j < n; j++)
            a[i * n + j] -= 2 * (v[i] * w[j] + w[i] * v[j]);
}

/* Sturm count: the negative pivots of the tridiagonal A - shift I are the eigenvalues below
 * shift. */
static size_t count_below(const double *a, size_t n, double shift)
{
    size_t count = 0;
    double pivot = 1;
    for (size_t i = 0; i < n; i++) {
        double side = i > 0 ? a[i * n + i - 1] : 0;
        pivot = a[i * n + i] - shift - side * side / pivot;
        if (pivot == 0)
            pivot = -DBL_EPSILON * shift;
        count += pivot < 0;
    }
    return count;
}

double eigenvalue(double *matrix, size_t size, size_t rank)
{
    enum { HALVINGS = 50 }; /* of a ratio of 2^52, which leaves 13 digits */
    double high = 0;
    for (size_t i = 0; i < size; i++)
        high += matrix[i * size + i];
    double *scratch = FEM_NEW(double, 2 * size);
    for (size_t k = 0; k + 2 < size; k++)
        reflect(matrix, size, k, scratch, scratch + size);
    free(scratch);

    double low = DBL_EPSILON * high;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = sqrt(low) * sqrt(high);
        *(count_below(matrix, size, middle) > rank ? &high : &low) = middle;
    }
    return high;
}
