/* Cyclic Jacobi rotations. They are quick on a matrix that is nearly diagonal, as those of a
 * converging search are, and they keep the relative accuracy of small eigenvalues. */
#include "dense.h"

#include <math.h>
#include <stdbool.h>

enum { MAX_SWEEPS = 60 };

static void rotate(double *a, double *b, size_t size, double cosine, double sine)
{
    for (size_t i = 0; i < size; i++) {
        double first = a[i], second = b[i];
        a[i] = cosine * first - sine * second;
        b[i] = sine * first + cosine * second;
    }
}

static bool annihilate(double *vectors, double *matrix, size_t size, size_t p, size_t q)
{
    double *row_p = matrix + p * size, *row_q = matrix + q * size;
    double off = row_p[q], first = row_p[p], second = row_q[q];
    if (!(fabs(off) > 1e-15 * sqrt(fabs(first)) * sqrt(fabs(second))))
        return false;
    double half = (second - first) / 2, tangent = off / (half + copysign(hypot(half, off), half));
    double cosine = 1 / sqrt(1 + tangent * tangent);
    rotate(row_p, row_q, size, cosine, tangent * cosine);
    rotate(vectors + p * size, vectors + q * size, size, cosine, tangent * cosine);
    row_p[p] = first - tangent * off;
    row_q[q] = second + tangent * off;
    row_p[q] = row_q[p] = 0;
    for (size_t i = 0; i < size; i++) {
        matrix[i * size + p] = row_p[i];
        matrix[i * size + q] = row_q[i];
    }
    return true;
}

void dense_eigen(double *values, double *vectors, double *matrix, size_t size)
{
    for (size_t i = 0; i < size * size; i++)
        vectors[i] = i / size == i % size;
    bool changed = true;
    for (int sweep = 0; sweep < MAX_SWEEPS && changed; sweep++) {
        changed = false;
        for (size_t p = 0; p < size; p++)
            for (size_t q = p + 1; q < size; q++)
                changed |= annihilate(vectors, matrix, size, p, q);
    }
    for (size_t i = 0; i < size; i++)
        values[i] = matrix[i * size + i];
    for (size_t i = 0; i < size; i++) {
        size_t best = i;
        for (size_t k = i + 1; k < size; k++)
            best = values[k] > values[best] ? k : best;
        if (best == i)
            continue;
        rotate(vectors + i * size, vectors + best * size, size, 0, 1);
        double value = values[i];
        values[i] = values[best];
        values[best] = value;
    }
}
