/* The dense work of the exact sparse Cholesky factor and of its solves. */
#include "mechanics/sparse/fronts.h"

/* No pivot is below this share of the matrix's own diagonal there, which is rounding. */
static const double MIN_PIVOT = 1e-14;

FEM_INLINE double *entry(double *dense, size_t row, size_t column)
{
    return dense + fem_tile_start(row / FEM_TILE) + column * FEM_TILE + row % FEM_TILE;
}

FEM_INLINE void add_block(double *restrict into, const double *restrict from, size_t stride,
                          size_t width)
{
    FEM_UNROLL
    for (size_t j = 0; j < width; j++) {
        FEM_UNROLL
        for (size_t i = 0; i < width; i++)
            into[j * FEM_TILE + i] += from[j * stride + i];
    }
}

/* Assembles a front: the matrix's own blocks, and the children's Schur complements. */
FEM_INLINE void assemble(const fem_cholesky *matrix, const fem_front *front, size_t width)
{
    double *dense = matrix->scratch + front->dense;
    memset(dense, 0,
           fem_tile_start((front->size * width + FEM_TILE - 1) / FEM_TILE) * sizeof *dense);
    for (size_t p = 0, rank = front->pivots.first; p < front->pivots.count; p++, rank++)
        for (size_t b = matrix->starts[rank]; b < matrix->starts[rank + 1]; b++)
            add_block(entry(dense, matrix->front_rows[b] * width, p * width),
                      matrix->blocks + b * width * width, width, width);
    for (int c = 0; c < 2; c++) {
        if (front->pivots.children[c] == FEM_NONE)
            continue;
        const fem_front *child = &matrix->fronts[front->pivots.children[c]];
        size_t skipped = child->pivots.count;
        for (size_t i = 0; skipped + i < child->size; i++) {
            double *into = entry(dense, child->parent_rows[i] * width, 0);
            const double *from =
                entry(matrix->scratch + child->dense, (skipped + i) * width, skipped * width);
            for (size_t j = 0; j <= i; j++)
                add_block(into + child->parent_rows[j] * width * FEM_TILE,
                          from + j * width * FEM_TILE, FEM_TILE, width);
        }
    }
}

/* Subtracts from three columns of a tile the products of its first `depth` with those of `rows`. */
FEM_INLINE void update(fem_double4 *tile, size_t column, const double *rows, size_t depth)
{
    fem_double4 sums[9] = {{0}};
    for (size_t k = 0; k < depth; k++) {
        FEM_UNROLL
        for (size_t e = 0; e < 9; e++) {
            double by = rows[k * FEM_TILE + e / 3];
            sums[e] = fem_double4_mad(tile[3 * k + e % 3], (fem_double4){by, by, by, by}, sums[e]);
        }
    }
    FEM_UNROLL
    for (size_t e = 0; e < 9; e++)
        tile[3 * column + e] -= sums[e];
}

/* The factor of a 3 x 3 block, by rows of its triangle, with its diagonal inverted. */
static void factor_pivot(double l[6], const double *block, const double *diagonal, size_t width)
{
    l[0] = 1 / sqrt(fem_max(fabs(block[0]), MIN_PIVOT * diagonal[0]));
    l[1] = block[1] * l[0];
    l[3] = block[2] * l[0];
    double left = block[FEM_TILE + 1] - l[1] * l[1];
    l[2] = 1 / sqrt(fem_max(fabs(left), MIN_PIVOT * diagonal[width + 1]));
    l[4] = (block[FEM_TILE + 2] - l[3] * l[1]) * l[2];
    left = block[2 * FEM_TILE + 2] - l[3] * l[3] - l[4] * l[4];
    l[5] = 1 / sqrt(fem_max(fabs(left), MIN_PIVOT * diagonal[2 * (width + 1)]));
}

FEM_INLINE void divide(fem_double4 *columns, const double l[6])
{
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        columns[i] *= l[0];
        columns[3 + i] = (columns[3 + i] - l[1] * columns[i]) * l[2];
        columns[6 + i] = (columns[6 + i] - l[3] * columns[i] - l[4] * columns[3 + i]) * l[5];
    }
}

/* Returns the end of what it wrote. */
static float *store_columns(float *out, double *dense, size_t column, size_t rows,
                            const double l[6])
{
    for (int i = 0; i < 6; i++)
        out[i] = (float)l[i];
    out += FEM_LANES;
    size_t first = FEM_LANES * fem_first_chunk(column), row = first;
    for (; row < rows; row += 4) {
        fem_float4 *into =
            (fem_float4 *)(out + (row - first) / FEM_LANES * 3 * FEM_LANES + row % FEM_LANES);
        const fem_double4 *from = (const fem_double4 *)entry(dense, row, column);
        for (size_t j = 0; j < 3 && row + 4 > column; j++)
            into[2 * j] = __builtin_convertvector(from[3 * j], fem_float4);
    }
    for (size_t above = first; above < column + 3; above++)
        for (size_t j = 0; j < 3; j++)
            out[j * FEM_LANES + above - first] = 0;
    return out + (row - first + FEM_LANES - 1) / FEM_LANES * 3 * FEM_LANES;
}

static void factor_front(const fem_front_walk *work, const fem_front *front)
{
    const fem_cholesky *matrix = work->matrix;
    size_t width = matrix->width, rows = front->size * width, pivots = front->pivots.count * width;
    if (width == 6)
        assemble(matrix, front, 6);
    else
        assemble(matrix, front, 3);
    double *dense = matrix->scratch + front->dense;
    float *out = matrix->factor + front->factor;
    for (size_t left = 0; left < rows; left += FEM_TILE) {
        double l[FEM_TILE / 3][6] = {{0}};
        size_t right = FEM_MIN(left + FEM_TILE, rows);
        for (size_t top = left; top < rows; top += FEM_TILE)
            for (size_t column = left; column < right; column += 3) {
                fem_double4 *tile = (fem_double4 *)entry(dense, top, 0);
                update(tile, column, entry(dense, column, 0), FEM_MIN(column, pivots));
                if (column >= pivots)
                    continue;
                if (top == left) {
                    size_t block = matrix->starts[front->pivots.first + column / width];
                    factor_pivot(l[(column - left) / 3], entry(dense, column, column),
                                 matrix->blocks + block * width * width +
                                     column % width * (width + 1),
                                 width);
                }
                divide(tile + 3 * column, l[(column - left) / 3]);
            }
        for (size_t column = left; column < FEM_MIN(right, pivots); column += 3)
            out = store_columns(out, dense, column, rows, l[(column - left) / 3]);
    }
}

void FEM_VARIANT(fem_cholesky_factor)(const fem_cholesky *matrix, const fem_threads *threads)
{
    if (matrix->half_precision)
        FEM_VARIANT(fem_half_factor)(matrix, threads);
    else
        fem_fronts_walk((fem_front_walk){matrix, .visit = factor_front}, threads);
}

FEM_INLINE void forward(const fem_front_walk *work, const fem_front *front, size_t width)
{
    const fem_cholesky *matrix = work->matrix;
    size_t chunks = fem_front_chunks(front, width);
    float *own = fem_front_gather_children(matrix, front, width);
    for (size_t p = 0; p < front->pivots.count; p++)
        fem_add_floats(own + p * width,
                       work->vector + matrix->order[front->pivots.first + p] * width, width);
    const fem_lanes *at = (const fem_lanes *)(matrix->factor + front->factor);
    for (size_t column = 0; column < front->pivots.count * width; column += 3) {
        const float *l = (const float *)at++;
        float *x = own + column, a = x[0] * l[0], b = (x[1] - l[1] * a) * l[2];
        float c = (x[2] - l[3] * a - l[4] * b) * l[5];
        for (size_t chunk = fem_first_chunk(column); chunk < chunks; chunk++, at += 3)
            ((fem_lanes *)own)[chunk] -=
                fem_mad(at[2], fem_lanes_all(c), fem_mad(at[1], fem_lanes_all(b), at[0] * a));
        x[0] = a;
        x[1] = b;
        x[2] = c;
    }
}

FEM_INLINE void backward(const fem_front_walk *work, const fem_front *front, size_t width)
{
    const fem_cholesky *matrix = work->matrix;
    size_t chunks = fem_front_chunks(front, width);
    float *own = fem_front_gather_parent(matrix, front, width);
    size_t end = front->parent == FEM_NONE ? matrix->factor_count : front[1].factor;
    const fem_lanes *at = (const fem_lanes *)(matrix->factor + end);
    for (size_t column = front->pivots.count * width; column > 0;) {
        column -= 3;
        fem_lanes sums[3] = {{0}};
        for (size_t chunk = chunks; chunk-- > fem_first_chunk(column);) {
            at -= 3;
            FEM_UNROLL
            for (int j = 0; j < 3; j++)
                sums[j] = fem_mad(at[j], ((const fem_lanes *)own)[chunk], sums[j]);
        }
        const float *l = (const float *)--at;
        float *x = own + column;
        x[2] = (x[2] - fem_lanes_sum(sums[2])) * l[5];
        x[1] = (x[1] - fem_lanes_sum(sums[1]) - l[4] * x[2]) * l[2];
        x[0] = (x[0] - fem_lanes_sum(sums[0]) - l[1] * x[1] - l[3] * x[2]) * l[0];
    }
    for (size_t p = 0; p < front->pivots.count; p++)
        memcpy(work->vector + matrix->order[front->pivots.first + p] * width, own + p * width,
               width * sizeof *own);
}

static void solve_front(const fem_front_walk *work, const fem_front *front)
{
    if (work->downward && work->matrix->width == 6)
        backward(work, front, 6);
    else if (work->downward)
        backward(work, front, 3);
    else if (work->matrix->width == 6)
        forward(work, front, 6);
    else
        forward(work, front, 3);
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the walk
void FEM_VARIANT(fem_cholesky_solve)(const fem_cholesky *matrix, float *vector,
                                     const fem_threads *threads)
{
    if (matrix->half_precision) {
        FEM_VARIANT(fem_half_solve)(matrix, vector, threads);
        return;
    }
    fem_fronts_walk((fem_front_walk){matrix, solve_front, vector, .downward = false}, threads);
    fem_fronts_walk((fem_front_walk){matrix, solve_front, vector, .downward = true}, threads);
}
