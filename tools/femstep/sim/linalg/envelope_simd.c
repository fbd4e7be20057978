#include "linalg/envelope.h"

/* A pivot keeps this share of its diagonal entry: the matrix may be singular. */
static const double MIN_PIVOT = 1e-7;

enum { GROUP = 4 }; /* columns that are eliminated together */

typedef struct {
    fem_double4 halves[2];
} column;

/* from -= scale * other */
FEM_INLINE void subtract(column *from, const column *other, double scale)
{
    fem_double4 times = {-scale, -scale, -scale, -scale};
    from->halves[0] = fem_double4_mad(times, other->halves[0], from->halves[0]);
    from->halves[1] = fem_double4_mad(times, other->halves[1], from->halves[1]);
}

/* Finishes panel p's columns from b on, given those before. The diagonal gets its inverse. */
FEM_INLINE void eliminate(const sim_envelope *matrix, double *values, size_t p, size_t b)
{
    const sim_panel *own = &matrix->panels[p], *above = &matrix->panels[b / FEM_LANES];
    column *columns = (column *)values + own->origin, sums[GROUP];
    const double *rows = values + FEM_LANES * above->origin + b % FEM_LANES;
    FEM_UNROLL
    for (size_t j = 0; j < GROUP; j++)
        sums[j] = columns[b + j];
    for (size_t k = FEM_MAX(own->first, above->first); k < b; k++) {
        FEM_UNROLL
        for (size_t j = 0; j < GROUP; j++)
            subtract(&sums[j], &columns[k], rows[FEM_LANES * k + j]);
    }
    FEM_UNROLL
    for (size_t j = 0; j < GROUP; j++) {
        FEM_UNROLL
        for (size_t k = 0; k < j; k++)
            subtract(&sums[j], &columns[b + k], rows[FEM_LANES * (b + k) + j]);
        double scale = rows[FEM_LANES * (b + j) + j], *entries = (double *)&columns[b + j];
        columns[b + j] = sums[j];
        if (own == above) {
            double pivot = fem_max(entries[(b + j) % FEM_LANES], MIN_PIVOT * scale);
            scale = pivot > 0 ? 1 / sqrt(pivot) : 0;
        }
        columns[b + j] = (column){{scale * sums[j].halves[0], scale * sums[j].halves[1]}};
        if (own == above)
            entries[(b + j) % FEM_LANES] = scale;
    }
}

/* Of a lower triangle, by columns, whose diagonal is inverted already. */
static void invert_corner(fem_lanes inverse[FEM_LANES], const double *lower)
{
    for (size_t j = 0; j < FEM_LANES; j++) {
        double x[FEM_LANES] = {0};
        x[j] = 1;
        for (size_t k = j; k < FEM_LANES; k++) {
            x[k] *= lower[FEM_LANES * k + k];
            for (size_t i = k + 1; i < FEM_LANES; i++)
                x[i] -= lower[FEM_LANES * k + i] * x[k];
        }
        for (size_t i = 0; i < FEM_LANES; i++)
            inverse[j][i] = (float)x[i];
    }
}

FEM_INLINE void transpose_block(fem_lanes to[FEM_LANES], const fem_lanes from[FEM_LANES])
{
    FEM_UNROLL
    for (size_t i = 0; i < 4; i++) {
        to[i] = fem_lanes_join(fem_lanes_low(from[i]), fem_lanes_low(from[i + 4]));
        to[i + 4] = fem_lanes_join(fem_lanes_high(from[i]), fem_lanes_high(from[i + 4]));
    }
    fem_lanes_transpose(to);
    fem_lanes_transpose(to + 4);
}

void FEM_VARIANT(sim_envelope_factor)(sim_envelope *matrix, double *values)
{
    for (size_t p = 0; p < matrix->panel_count; p++) {
        size_t origin = matrix->panels[p].origin, first = matrix->panels[p].first;
        size_t corner = FEM_LANES * p;
        for (size_t b = first; b < corner + FEM_LANES; b += GROUP)
            eliminate(matrix, values, p, b);
        const column *columns = (const column *)values + origin;
        fem_lanes *factor = matrix->factor + origin;
        for (size_t b = first; b < corner; b++)
            factor[b] = fem_lanes_join(__builtin_convertvector(columns[b].halves[0], fem_float4),
                                       __builtin_convertvector(columns[b].halves[1], fem_float4));
        invert_corner(factor + corner, (const double *)&columns[corner]);
        for (size_t b = first; b <= corner; b += FEM_LANES)
            transpose_block(matrix->transposed + origin + b, factor + b);
    }
}

/* A block of 8 x 8 times eight rows' x, y and z. */
FEM_INLINE sim_lanes_vec3 apply_block(const fem_lanes *block, const sim_lanes_vec3 *vector)
{
    sim_lanes_vec3 product = {0};
    FEM_UNROLL
    for (size_t axis = 0; axis < 3; axis++) {
        const float *x = (const float *)&vector->at[axis];
        product.at[axis] = block[0] * x[0];
        FEM_UNROLL
        for (size_t k = 1; k < FEM_LANES; k++)
            product.at[axis] = fem_mad(block[k], fem_lanes_all(x[k]), product.at[axis]);
    }
    return product;
}

FEM_INLINE void take_block(sim_lanes_vec3 *from, const fem_lanes *block,
                           const sim_lanes_vec3 *vector)
{
    sim_lanes_vec3 product = apply_block(block, vector);
    FEM_UNROLL
    for (size_t axis = 0; axis < 3; axis++)
        from->at[axis] -= product.at[axis];
}

void FEM_VARIANT(sim_envelope_solve)(sim_envelope *matrix, fem_float4 *vector)
{
    sim_lanes_vec3 *x = matrix->lanes;
    for (size_t p = 0; p < matrix->panel_count; p++) {
        const fem_lanes *factor = matrix->factor + matrix->panels[p].origin;
        sim_lanes_vec3 left = sim_lanes_from_float4(vector + FEM_LANES * p);
        for (size_t q = matrix->panels[p].first / FEM_LANES; q < p; q++)
            take_block(&left, factor + FEM_LANES * q, &x[q]);
        x[p] = apply_block(factor + FEM_LANES * p, &left);
    }
    for (size_t p = matrix->panel_count; p-- > 0;) {
        const fem_lanes *transposed = matrix->transposed + matrix->panels[p].origin;
        x[p] = apply_block(transposed + FEM_LANES * p, &x[p]);
        for (size_t q = p; q-- > matrix->panels[p].first / FEM_LANES;)
            take_block(&x[q], transposed + FEM_LANES * q, &x[p]);
        sim_lanes_to_float4(vector + FEM_LANES * p, x[p].at);
    }
}
