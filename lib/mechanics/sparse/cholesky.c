#include "mechanics/sparse/fronts.h"

enum { SHARED_WORK = 4000000 }; /* a smaller factoring is one task */

/* A half-precision factor is off by about 1e-4 times the root of the condition number. */
static const double HALF_CONDITION = 1e6;

static void list_blocks(fem_cholesky *matrix, const fem_groups *graph, fem_pool *pool)
{
    size_t count = matrix->node_count + graph->start[matrix->node_count] / 2;
    matrix->starts = FEM_TAKE(pool, uint32_t, matrix->node_count + 1);
    matrix->rows = FEM_TAKE(pool, uint32_t, count);
    matrix->front_rows = FEM_TAKE(pool, uint32_t, count);

    for (uint32_t rank = 0, at = 0; rank < matrix->node_count; rank++) {
        uint32_t node = matrix->order[rank];
        matrix->rows[at++] = rank;
        for (size_t i = graph->start[node]; i < graph->start[node + 1]; i++)
            if (matrix->ranks[graph->members[i]] > rank)
                matrix->rows[at++] = matrix->ranks[graph->members[i]];
        matrix->starts[rank + 1] = at;
    }
}

static int compare_ranks(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static size_t border_of(const fem_front *front)
{
    return front->size - front->pivots.count;
}

/* Leaves the ranks of the front's border in `parent_rows`, and turns its children's into places. */
static void find_border(fem_cholesky *matrix, uint32_t index, uint32_t *places, fem_indices *ranks,
                        fem_pool *pool)
{
    fem_front *front = &matrix->fronts[index], *children[2] = {0};
    uint32_t first = front->pivots.first, end = first + front->pivots.count;
    ranks->count = 0;
    for (size_t i = matrix->starts[first]; i < matrix->starts[end]; i++)
        FEM_PUSH(*ranks, matrix->rows[i]);
    front->subtree = index;
    for (int c = 0; c < 2; c++) {
        if (front->pivots.children[c] == FEM_NONE)
            continue;
        children[c] = &matrix->fronts[front->pivots.children[c]];
        children[c]->parent = index;
        front->subtree = FEM_MIN(front->subtree, children[c]->subtree);
        for (size_t i = 0; i < border_of(children[c]); i++)
            FEM_PUSH(*ranks, children[c]->parent_rows[i]);
    }
    fem_sort(ranks->items, ranks->count, sizeof *ranks->items, compare_ranks);
    for (size_t i = 0; i < ranks->count; i++)
        if (i == 0 || ranks->items[i] != ranks->items[i - 1]) {
            places[ranks->items[i]] = front->size;
            ranks->items[front->size++] = ranks->items[i];
        }
    front->parent_rows = fem_pool_adopt(
        pool, fem_copy(ranks->items + front->pivots.count, border_of(front), sizeof(uint32_t)));
    for (size_t i = matrix->starts[first]; i < matrix->starts[end]; i++)
        matrix->front_rows[i] = places[matrix->rows[i]];
    for (int c = 0; c < 2; c++)
        for (size_t i = 0; children[c] && i < border_of(children[c]); i++)
            children[c]->parent_rows[i] = places[children[c]->parent_rows[i]];
}

static size_t dense_size(const fem_cholesky *matrix, const fem_front *front)
{
    size_t rows = front->size * matrix->width;
    size_t exact = fem_tile_start((rows + FEM_TILE - 1) / FEM_TILE);
    size_t half = rows * fem_half_stride(front) * sizeof(fem_lanes) / sizeof(double);
    return matrix->width == 6 ? FEM_MAX(exact, half) : exact;
}

/* A front's matrix lives until its parent's is made, and fronts of one level at the same time.
 * Returns the end of all that the subtree uses. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
static size_t schedule(fem_cholesky *matrix, uint32_t index, size_t depth, size_t start)
{
    fem_front *front = &matrix->fronts[index];
    if (depth < matrix->level_count)
        matrix->levels[depth][matrix->level_sizes[depth]++] = index;
    front->dense = start;
    size_t next = start + dense_size(matrix, front), end = next;
    for (int c = 0; c < 2; c++) {
        uint32_t child = front->pivots.children[c];
        if (child == FEM_NONE)
            continue;
        size_t used = schedule(matrix, child, depth + 1, next);
        end = FEM_MAX(end, used);
        next = depth + 1 < matrix->level_count ? used
                                               : next + dense_size(matrix, &matrix->fronts[child]);
    }
    return end;
}

static void lay_out(fem_cholesky *matrix)
{
    for (size_t f = 0; f < matrix->front_count; f++) {
        fem_front *front = &matrix->fronts[f];
        size_t rows = front->size * matrix->width, chunks = fem_front_chunks(front, matrix->width);
        front->factor = matrix->factor_count;
        front->half_factor = matrix->half_count;
        for (size_t p = 0; p < front->pivots.count && matrix->width == 6; p++)
            matrix->half_count += FEM_LANES * fem_half_panel_size(p, chunks);
        front->vector = matrix->vector_count;
        matrix->vector_count += FEM_LANES * chunks;
        for (size_t column = 0; column < front->pivots.count * matrix->width; column += 3) {
            matrix->factor_count += FEM_LANES * (1 + 3 * (chunks - fem_first_chunk(column)));
            matrix->work += 1.5 * (double)(rows - column) * (double)(rows - column);
        }
    }
    matrix->level_count = matrix->work > SHARED_WORK ? FEM_MAX_FRONT_LEVELS - 1 : 1;
    size_t padded = matrix->width == 6 ? FEM_LANES * matrix->node_count : 0;
    matrix->kept_count = FEM_MAX(matrix->factor_count, matrix->half_count + padded);
    matrix->scratch_count = schedule(matrix, (uint32_t)matrix->front_count - 1, 0, 0);
}

fem_cholesky fem_cholesky_new_matrix(const fem_cholesky *pattern, fem_pool *pool)
{
    fem_cholesky matrix = *pattern;
    matrix.blocks =
        FEM_TAKE(pool, double, matrix.starts[matrix.node_count] * matrix.width * matrix.width);
    return matrix;
}

fem_cholesky fem_cholesky_new(const fem_cholesky *pattern, fem_pool *pool)
{
    fem_cholesky matrix = fem_cholesky_new_matrix(pattern, pool);
    matrix.factor = FEM_TAKE(pool, float, matrix.kept_count);
    matrix.scales = matrix.factor + matrix.half_count;
    matrix.intermediate =
        FEM_TAKE(pool, float, matrix.width == 6 ? FEM_LANES * matrix.node_count : 0);
    matrix.vectors = FEM_TAKE(pool, float, matrix.vector_count);
    matrix.scratch = FEM_TAKE(pool, double, matrix.scratch_count);
    return matrix;
}

void fem_cholesky_analyse(fem_cholesky *matrix, const fem_groups *graph, const fem_vec3 *places,
                          size_t node_count, size_t width, fem_pool *pool)
{
    fem_dissection parts = fem_dissect(graph, places, node_count);
    *matrix = (fem_cholesky){node_count,
                             width,
                             fem_pool_adopt(pool, parts.order),
                             FEM_TAKE(pool, uint32_t, node_count),
                             .front_count = parts.tree.count,
                             .fronts = FEM_TAKE(pool, fem_front, parts.tree.count)};
    for (uint32_t rank = 0; rank < node_count; rank++)
        matrix->ranks[matrix->order[rank]] = rank;
    list_blocks(matrix, graph, pool);
    uint32_t *spots = FEM_NEW(uint32_t, node_count);
    fem_indices ranks = {0};
    FEM_RESERVE(ranks, 1);
    for (uint32_t f = 0; f < matrix->front_count; f++) {
        matrix->fronts[f] = (fem_front){parts.tree.items[f], .parent = FEM_NONE};
        find_border(matrix, f, spots, &ranks, pool);
    }
    fem_free(ranks.items);
    fem_free(spots);
    fem_free(parts.tree.items);
    lay_out(matrix);
}

void fem_cholesky_clear(const fem_cholesky *matrix)
{
    memset(matrix->blocks, 0,
           matrix->starts[matrix->node_count] * matrix->width * matrix->width * sizeof(double));
}

void fem_cholesky_add(const fem_cholesky *matrix, size_t a, size_t b, const double *block,
                      size_t stride, size_t offset, size_t size)
{
    size_t width = matrix->width;
    double *into = fem_cholesky_block(matrix, a, b) + offset * (width + 1);
    bool later = matrix->ranks[a] > matrix->ranks[b];
    size_t down = later ? stride : 1, across = later ? 1 : stride;
    for (size_t j = 0; j < size; j++)
        for (size_t i = 0; i < size; i++)
            into[j * width + i] += block[i * down + j * across];
}

/* The rounding of a row is in proportion to its diagonal. What it spoils are the softest motions,
 * which are smooth, so it is weighed against the bound over runs of neighbours. */
static bool is_well_conditioned(const fem_cholesky *matrix, const float *least, double scale)
{
    enum { RUN = 64 };
    for (size_t first = 0; first < matrix->node_count; first += RUN) {
        double spare[2] = {0, 0};
        for (size_t rank = first; rank < FEM_MIN(first + RUN, matrix->node_count); rank++) {
            const double *block = matrix->blocks + 36 * (size_t)matrix->starts[rank];
            for (size_t i = 0; i < 6; i++)
                spare[i / 3] += HALF_CONDITION * scale *
                                    least[i / 3 * matrix->node_count + matrix->order[rank]] -
                                block[7 * i];
        }
        if (!(spare[0] > 0 && spare[1] > 0))
            return false;
    }
    return true;
}

void fem_cholesky_choose_precision(fem_cholesky *matrix, const float *least, double scale)
{
    bool half = matrix->width == 6 && is_well_conditioned(matrix, least, scale);
    if (matrix->half_precision && !half) /* the exact factor never writes its padding */
        memset(matrix->factor, 0, matrix->factor_count * sizeof(float));
    matrix->half_precision = half;
    for (size_t rank = 0; rank < matrix->node_count && matrix->half_precision; rank++) {
        const double *block = matrix->blocks + 36 * (size_t)matrix->starts[rank];
        for (size_t i = 0; i < 6; i++)
            matrix->scales[6 * rank + i] = 1 / sqrtf((float)fem_max(block[7 * i], 1e-30));
    }
}

static void level_task(void *context, size_t index)
{
    const fem_front_walk *walk = context;
    const fem_cholesky *matrix = walk->matrix;
    size_t top = matrix->levels[walk->level][index];
    size_t first = walk->level + 1 == matrix->level_count ? matrix->fronts[top].subtree : top;
    for (size_t f = first; f <= top; f++)
        walk->visit(walk, &matrix->fronts[walk->downward ? top + first - f : f]);
}

void fem_fronts_walk(fem_front_walk walk, const fem_threads *threads)
{
    for (size_t r = 0; r < walk.matrix->level_count; r++) {
        walk.level = walk.downward ? r : walk.matrix->level_count - 1 - r;
        fem_parallel_for(threads, walk.matrix->level_sizes[walk.level], level_task, &walk);
    }
}
