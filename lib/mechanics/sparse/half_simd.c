/* The half-precision factor: computed in single precision, and stored in 16-bit fixed point.
 *
 * A factoring is bound by its multiplications and a solve by reading the factor, and this halves
 * both. The matrix is scaled to a diagonal of about 1, so that one unit serves all of a node's
 * columns. */
#include "mechanics/sparse/fronts.h"

enum { WIDTH = 6, UNIT_LANE = 7, MAX_UNITS = 32000 };
enum { AHEAD = 2048 }; /* how far a solve reads ahead in the factor [bytes] */

/* No pivot is below this share of the diagonal, which is rounding. */
static const double MIN_PIVOT = 1e-7;

typedef float unaligned_lanes __attribute__((vector_size(32), aligned(4), may_alias));
typedef uint32_t words __attribute__((vector_size(32), aligned(32), may_alias));

static const fem_lane_mask LANE = {0, 1, 2, 3, 4, 5, 6, 7};

FEM_INLINE fem_lanes masked(fem_lane_mask mask, fem_lanes a)
{
    return (fem_lanes)((fem_lane_mask)a & mask);
}

FEM_INLINE void store(float *into, fem_lanes node)
{
    *(fem_four_floats *)into = fem_lanes_low(node);
    *(fem_two_floats *)(into + 4) = __builtin_shufflevector(node, node, 4, 5);
}

/* A word holds two numbers. The second is read as the whole word; `pack` corrects for the first. */
FEM_INLINE fem_lanes unpack(const words *chunk, int column)
{
    words word = column % 2 ? chunk[column / 2] : chunk[column / 2] << 16;
    return __builtin_convertvector((fem_lane_mask)word, fem_lanes);
}

FEM_INLINE words nearest(fem_lanes a)
{
    const fem_lanes whole = fem_lanes_all(0x1.8p23F); /* the last bit of this is worth 1 */
    return (words)(a + whole) - (words)whole;
}

FEM_INLINE words pack(fem_lanes first, fem_lanes second)
{
    words low = nearest(first);
    fem_lanes excess = __builtin_convertvector((fem_lane_mask)low, fem_lanes) * 0x1p-16F;
    return (nearest(second - excess) << 16) + low;
}

/* The matrix's own blocks in a pivot's columns. */
static void add_blocks(const fem_cholesky *matrix, size_t rank, float *columns, size_t stride)
{
    for (size_t b = matrix->starts[rank]; b < matrix->starts[rank + 1]; b++) {
        const float *down = matrix->scales + (size_t)WIDTH * matrix->rows[b];
        for (size_t j = 0; j < WIDTH; j++) {
            const double *from = matrix->blocks + (b * WIDTH + j) * WIDTH;
            double across = matrix->scales[WIDTH * rank + j];
            float scaled[WIDTH];
            FEM_UNROLL
            for (size_t i = 0; i < WIDTH; i++)
                scaled[i] = (float)(from[i] * across * down[i]);
            fem_add_floats(columns + j * stride + (size_t)WIDTH * matrix->front_rows[b], scaled,
                           WIDTH);
        }
    }
}

/* Adds a child's Schur complement in the columns of node j of its border. Four consecutive nodes
 * are three vectors. */
static void add_border(const fem_cholesky *matrix, const fem_front *child, size_t j, float *columns,
                       size_t stride)
{
    size_t border = child->size - child->pivots.count, step = FEM_LANES * fem_half_stride(child);
    const float *left = (const float *)(matrix->scratch + child->dense) +
                        WIDTH * ((child->pivots.count + j) * step + child->pivots.count);
    const uint32_t *parent_rows = child->parent_rows;
    for (size_t i = j; i < border;) {
        float *into = columns + (size_t)WIDTH * parent_rows[i];
        const float *from = left + WIDTH * i;
        if (i + 3 < border && parent_rows[i + 3] == parent_rows[i] + 3) {
            FEM_UNROLL
            for (size_t e = 0; e < 3 * (size_t)WIDTH; e++)
                ((unaligned_lanes *)(into + e / 3 * stride))[e % 3] +=
                    ((const unaligned_lanes *)(from + e / 3 * step))[e % 3];
            i += 4;
        } else {
            FEM_UNROLL
            for (size_t k = 0; k < WIDTH; k++)
                fem_add_floats(into + k * stride, from + k * step, WIDTH);
            i++;
        }
    }
}

/* Sets `height` vectors of a node's columns to minus the products of the front's first `depth`.
 * `rows` is those vectors in the first column, and `own` the node's rows there. */
FEM_INLINE void update(fem_lanes *into, const fem_lanes *rows, const float *own, size_t stride,
                       size_t depth, size_t height)
{
    fem_lanes sums[2 * WIDTH];
    FEM_UNROLL
    for (size_t e = 0; e < height * WIDTH; e++)
        sums[e] = fem_lanes_all(0);
    for (size_t k = 0; k < depth; k++, rows += stride, own += FEM_LANES * stride) {
        FEM_UNROLL
        for (size_t e = 0; e < height * WIDTH; e++)
            sums[e] = fem_mad(rows[e % height], fem_lanes_all(own[e / height]), sums[e]);
    }
    FEM_UNROLL
    for (size_t e = 0; e < height * WIDTH; e++)
        into[e / height * stride + e % height] = -sums[e];
}

/* Sets `l` to the factor of a node's own block, with its diagonal inverted, and `kept` to the
 * inverse of that factor and, above the diagonal, its transpose. */
static void factor_pivot(float l[WIDTH][WIDTH], fem_lanes kept[WIDTH], const float *block,
                         size_t stride)
{
    double a[WIDTH][WIDTH], inverse[WIDTH][WIDTH];
    FEM_UNROLL
    for (size_t i = 0; i < WIDTH; i++) {
        kept[i] = fem_lanes_all(0);
        FEM_UNROLL
        for (size_t j = 0; j <= i; j++) {
            double left = block[j * stride + i];
            FEM_UNROLL
            for (size_t k = 0; k < j; k++)
                left -= a[i][k] * a[j][k];
            a[i][j] = j < i ? left * a[j][j] : 1 / sqrt(fem_max(fabs(left), MIN_PIVOT));
            l[i][j] = (float)a[i][j];
        }
        FEM_UNROLL
        for (size_t j = 0; j <= i; j++) {
            double left = j == i;
            FEM_UNROLL
            for (size_t k = j; k < i; k++)
                left -= a[i][k] * inverse[k][j];
            inverse[i][j] = left * a[i][i];
            ((float *)&kept[i])[j] = ((float *)&kept[j])[i] = (float)inverse[i][j];
        }
    }
}

/* Finishes a pivot's columns, and keeps them in its panel. */
static void eliminate(fem_lanes *panel, fem_lanes *columns, size_t stride, size_t pivot,
                      size_t chunks)
{
    float l[WIDTH][WIDTH], most = 1e-20F;
    factor_pivot(l, panel, (const float *)columns + WIDTH * pivot, FEM_LANES * stride);
    size_t first = fem_half_first_chunk(pivot);
    fem_lane_mask below = FEM_COMPARE(LANE, >=, (int32_t)(WIDTH * (pivot + 1) % FEM_LANES));
    fem_lanes squares = {0};
    for (size_t chunk = first; chunk < chunks; chunk++, below = FEM_COMPARE(LANE, >=, 0)) {
        fem_lanes found[WIDTH], square = {0};
        FEM_UNROLL
        for (size_t j = 0; j < WIDTH; j++) {
            found[j] = masked(below, columns[j * stride + chunk]);
            FEM_UNROLL
            for (size_t k = 0; k < j; k++)
                found[j] = fem_mad(found[k], fem_lanes_all(-l[j][k]), found[j]);
            columns[j * stride + chunk] = found[j] *= l[j][j];
            square = fem_lanes_max(square, found[j] * found[j]);
        }
        squares = fem_lanes_max(squares, square);
    }
    for (int lane = 0; lane < FEM_LANES; lane++)
        most = FEM_MAX(most, squares[lane]);
    float per_unit = MAX_UNITS / sqrtf(most);
    panel[0][UNIT_LANE] = -0x1p-16F / per_unit; /* what a 1 of `unpack` adds to a row */
    words *out = (words *)panel + WIDTH;
    for (size_t chunk = first; chunk < chunks; chunk++) {
        FEM_UNROLL
        for (size_t j = 0; j < WIDTH; j += 2)
            *out++ = pack(per_unit * columns[j * stride + chunk],
                          per_unit * columns[(j + 1) * stride + chunk]);
    }
}

/* Left-looking: a node's columns are finished while they are in the cache. */
static void factor_front(const fem_front_walk *walk, const fem_front *front)
{
    const fem_cholesky *matrix = walk->matrix;
    size_t stride = fem_half_stride(front), chunks = fem_front_chunks(front, WIDTH);
    fem_lanes *dense = (fem_lanes *)(matrix->scratch + front->dense);
    fem_lanes *panel = (fem_lanes *)(matrix->factor + front->half_factor);
    size_t added[2] = {0, 0}; /* of the nodes on each child's border */
    for (size_t node = 0; node < front->size; node++) {
        fem_lanes *columns = dense + WIDTH * node * stride;
        const float *own = (const float *)dense + WIDTH * node;
        size_t depth = WIDTH * FEM_MIN(node, front->pivots.count), chunk = WIDTH * node / FEM_LANES;
        for (; chunk + 2 <= chunks; chunk += 2)
            update(columns + chunk, dense + chunk, own, stride, depth, 2);
        if (chunk < chunks)
            update(columns + chunk, dense + chunk, own, stride, depth, 1);
        for (int c = 0; c < 2; c++) {
            if (front->pivots.children[c] == FEM_NONE)
                continue;
            const fem_front *child = &matrix->fronts[front->pivots.children[c]];
            if (child->pivots.count + added[c] < child->size &&
                child->parent_rows[added[c]] == node)
                add_border(matrix, child, added[c]++, (float *)columns, FEM_LANES * stride);
        }
        if (node < front->pivots.count) {
            add_blocks(matrix, front->pivots.first + node, (float *)columns, FEM_LANES * stride);
            eliminate(panel, columns, stride, node, chunks);
            panel += fem_half_panel_size(node, chunks);
        }
    }
}

void FEM_VARIANT(fem_half_factor)(const fem_cholesky *matrix, const fem_threads *threads)
{
    fem_fronts_walk((fem_front_walk){matrix, .visit = factor_front}, threads);
}

/* Multiplies by the inverse of a pivot's triangle, or by its transpose. */
FEM_INLINE fem_lanes divide(const fem_lanes *panel, const fem_lanes x[WIDTH], bool transposed)
{
    fem_lanes sums[2] = {{0}};
    FEM_UNROLL
    for (int j = 0; j < WIDTH; j++)
        sums[j % 2] = fem_mad(
            masked(transposed ? FEM_COMPARE(LANE, <=, j) : FEM_COMPARE(LANE, >=, j), panel[j]),
            x[j], sums[j % 2]);
    return sums[0] + sums[1];
}

FEM_INLINE void broadcast(fem_lanes each[WIDTH], fem_lanes a)
{
    FEM_UNROLL
    for (int j = 0; j < WIDTH; j++)
        each[j] = fem_lanes_all(a[j]);
}

static void forward(const fem_front_walk *walk, const fem_front *front)
{
    const fem_cholesky *matrix = walk->matrix;
    size_t chunks = fem_front_chunks(front, WIDTH);
    float *own = fem_front_gather_children(matrix, front, WIDTH);
    const fem_lanes *panel = (const fem_lanes *)(matrix->factor + front->half_factor);
    for (size_t p = 0, rank = front->pivots.first; p < front->pivots.count; p++, rank++) {
        const float *given = walk->vector + (size_t)WIDTH * matrix->order[rank];
        fem_lanes x[WIDTH];
        FEM_UNROLL
        for (size_t j = 0; j < WIDTH; j++)
            x[j] = fem_mad(fem_lanes_all(given[j]), fem_lanes_all(matrix->scales[WIDTH * rank + j]),
                           fem_lanes_all(own[WIDTH * p + j]));
        fem_lanes found = divide(panel, x, false);
        ((fem_lanes *)matrix->intermediate)[rank] = found;
        broadcast(x, found * panel[0][UNIT_LANE]);
        const words *at = (const words *)panel + WIDTH;
        for (size_t chunk = fem_half_first_chunk(p); chunk < chunks; chunk++, at += 3) {
            __builtin_prefetch((const char *)at + AHEAD);
            __builtin_prefetch((const char *)at + AHEAD + 64);
            fem_lanes sums[2] = {((fem_lanes *)own)[chunk], unpack(at, 1) * x[1]};
            FEM_UNROLL
            for (int j = 0; j < WIDTH; j++)
                if (j != 1)
                    sums[j % 2] = fem_mad(unpack(at, j), x[j], sums[j % 2]);
            ((fem_lanes *)own)[chunk] = sums[0] + sums[1];
        }
        panel = (const fem_lanes *)at;
    }
}

/* Lane j is the sum of vector j. */
FEM_INLINE fem_lanes sum_each(const fem_lanes v[WIDTH])
{
    fem_lanes halves[4];
    FEM_UNROLL
    for (int j = 0; j < 4; j++) {
        fem_lanes other = j + 4 < WIDTH ? v[j + 4] : fem_lanes_all(0);
        halves[j] = __builtin_shufflevector(v[j], other, 0, 1, 2, 3, 12, 13, 14, 15) +
                    __builtin_shufflevector(v[j], other, 4, 5, 6, 7, 8, 9, 10, 11);
    }
    fem_lanes_transpose(halves);
    return (halves[0] + halves[1]) + (halves[2] + halves[3]);
}

/* The products of a vector with a panel's columns. Its first part is the last to be known. */
FEM_INLINE fem_lanes multiply(const words *columns, const fem_lanes *vector, size_t count)
{
    fem_lanes sums[WIDTH];
    broadcast(sums, fem_lanes_all(0));
    for (const words *at = columns + 3 * count; at > columns; at -= 3) {
        fem_lanes by = vector[--count];
        __builtin_prefetch((const char *)at - AHEAD);
        __builtin_prefetch((const char *)at - AHEAD - 64);
        FEM_UNROLL
        for (int j = 0; j < WIDTH; j++)
            sums[j] = fem_mad(unpack(at - 3, j), by, sums[j]);
    }
    return sum_each(sums);
}

static void backward(const fem_front_walk *walk, const fem_front *front)
{
    const fem_cholesky *matrix = walk->matrix;
    size_t chunks = fem_front_chunks(front, WIDTH);
    float *own = fem_front_gather_parent(matrix, front, WIDTH);
    size_t end = front->parent == FEM_NONE ? matrix->half_count : front[1].half_factor;
    const words *at = (const words *)(matrix->factor + end);
    for (size_t p = front->pivots.count; p-- > 0;) {
        size_t rank = front->pivots.first + p;
        size_t first = fem_half_first_chunk(p);
        at -= fem_half_panel_size(p, chunks);
        fem_lanes x[WIDTH];
        fem_lanes sums = multiply(at + WIDTH, (const fem_lanes *)own + first, chunks - first);
        const fem_lanes *panel = (const fem_lanes *)at;
        broadcast(x, fem_mad(sums, fem_lanes_all(panel[0][UNIT_LANE]),
                             ((const fem_lanes *)matrix->intermediate)[rank]));
        fem_lanes found = divide(panel, x, true);
        store(own + WIDTH * p, found);
        found *= *(const unaligned_lanes *)(matrix->scales + WIDTH * rank);
        store(walk->vector + (size_t)WIDTH * matrix->order[rank], found);
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the walk
void FEM_VARIANT(fem_half_solve)(const fem_cholesky *matrix, float *vector,
                                 const fem_threads *threads)
{
    fem_fronts_walk((fem_front_walk){matrix, forward, vector, .downward = false}, threads);
    fem_fronts_walk((fem_front_walk){matrix, backward, vector, .downward = true}, threads);
}
