#include "linalg/skyline.h"

static size_t round_up(size_t count)
{
    return sim_ceil_div(count, FEM_LANES) * FEM_LANES;
}

void sim_skyline_shape(sim_skyline *skyline, const uint32_t *first_columns, size_t size,
                       fem_pool *pool)
{
    *skyline = (sim_skyline){.size = size, .vector_length = round_up(3 * size + 3)};
    skyline->rows = FEM_TAKE(pool, sim_skyline_row, size);
    for (size_t a = 0; a < size; a++) {
        uint32_t column = 3 * first_columns[a] / FEM_LANES * FEM_LANES;
        uint32_t length = (uint32_t)round_up(3 * a + 3) - column;
        skyline->rows[a] =
            (sim_skyline_row){first_columns[a], column, length, skyline->value_count};
        skyline->value_count += 3 * (size_t)length;
    }
}

void sim_skyline_add(const sim_skyline *skyline, double *values, size_t a, size_t b,
                     const fem_mat3 *block)
{
    fem_mat3 lower = a >= b ? *block : fem_mat_transpose(*block);
    for (size_t i = 0; i < 3; i++) {
        double *entries = values + sim_skyline_at(skyline, FEM_MAX(a, b), i, 3 * FEM_MIN(a, b));
        for (size_t j = 0; j < 3; j++)
            entries[j] += lower.row[i].at[j];
    }
}
