#include "cloth/patchwork.h"

#include <string.h>

/* A pivot keeps this share of its diagonal entry: the patches need not be independent. */
static const double LEAST_PIVOT = 1e-7;

FEM_INLINE double dot(const double *a, const double *b, size_t count)
{
    fem_doubles sums = {0}, left, right;
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        memcpy(&left, a + i, sizeof left);
        memcpy(&right, b + i, sizeof right);
        sums = fem_doubles_mad(left, right, sums);
    }
    double sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

void FEM_VARIANT(fem_patchwork_factor)(const fem_patchwork *patchwork, double *values)
{
    for (size_t a = 0; a < patchwork->size; a++) {
        size_t row = patchwork->origins[a];
        for (size_t b = patchwork->firsts[a]; b <= a; b++) {
            size_t first = FEM_MAX(patchwork->firsts[a], patchwork->firsts[b]),
                   other = patchwork->origins[b];
            double *entry = &values[row + b];
            double left = *entry - dot(&values[row + first], &values[other + first], b - first);
            *entry =
                b < a ? left * values[other + b] : 1 / sqrt(fem_max(left, LEAST_PIVOT * *entry));
            patchwork->factor[row + b] = (float)*entry;
        }
    }
}

void FEM_VARIANT(fem_patchwork_solve)(const fem_patchwork *patchwork)
{
    fem_quad *x = patchwork->vector;
    const float *factor = patchwork->factor;
    for (size_t a = 0; a < patchwork->size; a++) {
        size_t row = patchwork->origins[a], b = patchwork->firsts[a];
        fem_quad sums[4] = {x[a]};
        for (; b + 4 <= a; b += 4) {
            FEM_UNROLL
            for (size_t k = 0; k < 4; k++)
                sums[k] = fem_quad_add_scaled(sums[k], -factor[row + b + k], x[b + k]);
        }
        for (; b < a; b++)
            sums[0] = fem_quad_add_scaled(sums[0], -factor[row + b], x[b]);
        x[a] = ((sums[0] + sums[1]) + (sums[2] + sums[3])) * factor[row + a];
    }
    for (size_t a = patchwork->size; a-- > 0;) {
        size_t row = patchwork->origins[a];
        x[a] *= factor[row + a];
        fem_quad taken = -x[a];
        for (size_t b = patchwork->firsts[a]; b < a; b++)
            x[b] = fem_quad_add_scaled(x[b], factor[row + b], taken);
    }
}
