#include "linalg/skyline.h"

/* A pivot this far below its diagonal entry is rounding error. */
static const double MIN_PIVOT = 1e-13;

typedef struct {
    double at[6];
} inverse_block;

/* Subtracts from `block` the products of block rows a and b over their columns before block b. Row
 * b is finished, so it is zero from there on. */
FEM_INLINE void subtract_products(double block[3][3], const sim_skyline *skyline,
                                  const double *values, size_t a, size_t b)
{
    const sim_skyline_row *row_a = &skyline->rows[a], *row_b = &skyline->rows[b];
    size_t begin = 3 * (size_t)FEM_MAX(row_a->first, row_b->first) / 4 * 4;
    const double *left = values + sim_skyline_at(skyline, a, 0, begin);
    const double *right = values + sim_skyline_at(skyline, b, 0, begin);
    fem_double4 sums[3][3] = {{{0}}};
    for (size_t k = 0; begin + k < 3 * b; k += 4) {
        FEM_UNROLL
        for (size_t e = 0; e < 9; e++)
            sums[e / 3][e % 3] = fem_double4_mad(
                *(const fem_double4 *)(left + e / 3 * row_a->length + k),
                *(const fem_double4 *)(right + e % 3 * row_b->length + k), sums[e / 3][e % 3]);
    }
    FEM_UNROLL
    for (size_t e = 0; e < 9; e++) {
        fem_double4 sum = sums[e / 3][e % 3];
        sum += __builtin_shufflevector(sum, sum, 2, 3, 0, 1);
        block[e / 3][e % 3] -= sum[0] + sum[1];
    }
}

static double inverse_root(double pivot, double diagonal)
{
    return pivot > MIN_PIVOT * diagonal ? 1 / sqrt(pivot) : 0;
}

/* The inverse of the Cholesky factor of `s`. */
static inverse_block invert_pivot(double s[3][3], const double diagonal[3])
{
    double i00 = inverse_root(s[0][0], diagonal[0]), l10 = s[1][0] * i00, l20 = s[2][0] * i00;
    double i11 = inverse_root(s[1][1] - l10 * l10, diagonal[1]), l21 = (s[2][1] - l20 * l10) * i11;
    double i22 = inverse_root(s[2][2] - l20 * l20 - l21 * l21, diagonal[2]);
    double i10 = -l10 * i00 * i11;
    return (inverse_block){{i00, i10, i11, -(l20 * i00 + l21 * i10) * i22, -l21 * i11 * i22, i22}};
}

static void factor_row(const sim_skyline *skyline, double *values, inverse_block *pivots, size_t a)
{
    for (size_t b = skyline->rows[a].first; b <= a; b++) {
        double s[3][3], *entries[3];
        FEM_UNROLL
        for (size_t i = 0; i < 3; i++) {
            entries[i] = values + sim_skyline_at(skyline, a, i, 3 * b);
            FEM_UNROLL
            for (size_t j = 0; j < 3; j++)
                s[i][j] = entries[i][j];
        }
        if (b == a) {
            const double diagonal[3] = {s[0][0], s[1][1], s[2][2]};
            for (size_t e = 0; e < 9; e++)
                entries[e / 3][e % 3] = 0;
            subtract_products(s, skyline, values, a, a);
            pivots[a] = invert_pivot(s, diagonal);
            return;
        }
        subtract_products(s, skyline, values, a, b);
        const double *inverse = pivots[b].at;
        FEM_UNROLL
        for (size_t i = 0; i < 3; i++) {
            entries[i][0] = s[i][0] * inverse[0];
            entries[i][1] = s[i][0] * inverse[1] + s[i][1] * inverse[2];
            entries[i][2] = s[i][0] * inverse[3] + s[i][1] * inverse[4] + s[i][2] * inverse[5];
        }
    }
}

void FEM_VARIANT(sim_skyline_factor)(sim_skyline *skyline, double *values)
{
    inverse_block *pivots = FEM_NEW(inverse_block, skyline->size);
    for (size_t a = 0; a < skyline->size; a++) {
        factor_row(skyline, values, pivots, a);
        for (size_t i = 0; i < 6; i++)
            skyline->pivots[a][i] = (float)pivots[a].at[i];
    }
    for (size_t i = 0; i < skyline->value_count; i += 4)
        *(fem_float4 *)(skyline->factor + i) =
            __builtin_convertvector(*(const fem_double4 *)(values + i), fem_float4);
    fem_free(pivots);
}

static void solve_forward(const sim_skyline *skyline, float *vector)
{
    for (size_t a = 0; a < skyline->size; a++) {
        const sim_skyline_row *row = &skyline->rows[a];
        const fem_lanes *entries = (const fem_lanes *)(skyline->factor + row->start);
        const fem_lanes *known = (const fem_lanes *)(vector + row->column);
        size_t count = row->length / FEM_LANES;
        fem_lanes sums[4] = {{0}};
        for (size_t k = 0; k < count; k++) {
            FEM_UNROLL
            for (size_t i = 0; i < 3; i++)
                sums[i] = fem_mad(entries[i * count + k], known[k], sums[i]);
        }
        fem_lanes_transpose(sums);
        fem_lanes halves = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        fem_float4 sum = fem_lanes_low(halves) + fem_lanes_high(halves);
        float *x = vector + 3 * a;
        const float *inverse = skyline->pivots[a];
        float r0 = x[0] - sum[0], r1 = x[1] - sum[1], r2 = x[2] - sum[2];
        x[0] = inverse[0] * r0;
        x[1] = inverse[1] * r0 + inverse[2] * r1;
        x[2] = inverse[3] * r0 + inverse[4] * r1 + inverse[5] * r2;
    }
}

static void solve_backward(const sim_skyline *skyline, float *vector)
{
    for (size_t a = skyline->size; a-- > 0;) {
        const sim_skyline_row *row = &skyline->rows[a];
        const fem_lanes *entries = (const fem_lanes *)(skyline->factor + row->start);
        fem_lanes *pending = (fem_lanes *)(vector + row->column);
        size_t count = row->length / FEM_LANES;
        float *x = vector + 3 * a;
        const float *inverse = skyline->pivots[a];
        const float found[3] = {inverse[0] * x[0] + inverse[1] * x[1] + inverse[3] * x[2],
                                inverse[2] * x[1] + inverse[4] * x[2], inverse[5] * x[2]};
        fem_lanes f0 = fem_lanes_all(-found[0]), f1 = fem_lanes_all(-found[1]),
                  f2 = fem_lanes_all(-found[2]);
        for (size_t k = count; k-- > 0;) /* the next row waits for the last of these */
            pending[k] = fem_mad(
                entries[k], f0,
                fem_mad(entries[count + k], f1, fem_mad(entries[2 * count + k], f2, pending[k])));
        for (size_t i = 0; i < 3; i++)
            x[i] = found[i];
    }
}

void FEM_VARIANT(sim_skyline_solve)(const sim_skyline *skyline, float *vector)
{
    solve_forward(skyline, vector);
    solve_backward(skyline, vector);
}
