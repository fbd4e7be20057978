#include "sparse/cholesky.h"

#include <string.h>

enum { SHARED_WORK = 4000000 }; /* a smaller factoring is one task */

static void list_blocks(fem_cholesky *matrix, const fem_groups *graph, fem_pool *pool)
{
    size_t count = matrix->node_count + graph->start[matrix->node_count] / 2;
    matrix->starts = FEM_TAKE(pool, uint32_t, matrix->node_count + 1);
    matrix->rows = FEM_TAKE(pool, uint32_t, count);
    matrix->places = FEM_TAKE(pool, uint32_t, count);
    matrix->blocks = FEM_TAKE(pool, double, count * matrix->width * matrix->width);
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

/* Leaves the ranks of the front's border in `onward`, and turns its children's into places. */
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
            FEM_PUSH(*ranks, children[c]->onward[i]);
    }
    qsort(ranks->items, ranks->count, sizeof *ranks->items, compare_ranks);
    for (size_t i = 0; i < ranks->count; i++)
        if (i == 0 || ranks->items[i] != ranks->items[i - 1]) {
            places[ranks->items[i]] = front->size;
            ranks->items[front->size++] = ranks->items[i];
        }
    front->onward = fem_pool_adopt(
        pool, fem_copy(ranks->items + front->pivots.count, border_of(front), sizeof(uint32_t)));
    for (size_t i = matrix->starts[first]; i < matrix->starts[end]; i++)
        matrix->places[i] = places[matrix->rows[i]];
    for (int c = 0; c < 2; c++)
        for (size_t i = 0; children[c] && i < border_of(children[c]); i++)
            children[c]->onward[i] = places[children[c]->onward[i]];
}

static size_t dense_size(const fem_cholesky *matrix, const fem_front *front)
{
    return fem_tile_start((front->size * matrix->width + FEM_TILE - 1) / FEM_TILE);
}

/* A front's matrix lives until its parent's is made, and fronts of one round at the same time.
 * Returns the end of all that the subtree uses. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
static size_t schedule(fem_cholesky *matrix, uint32_t index, size_t depth, size_t start)
{
    fem_front *front = &matrix->fronts[index];
    if (depth < matrix->round_count)
        matrix->rounds[depth][matrix->round_sizes[depth]++] = index;
    front->dense = start;
    size_t next = start + dense_size(matrix, front), end = next;
    for (int c = 0; c < 2; c++) {
        uint32_t child = front->pivots.children[c];
        if (child == FEM_NONE)
            continue;
        size_t used = schedule(matrix, child, depth + 1, next);
        end = FEM_MAX(end, used);
        next = depth + 1 < matrix->round_count ? used
                                               : next + dense_size(matrix, &matrix->fronts[child]);
    }
    return end;
}

static void lay_out(fem_cholesky *matrix, fem_pool *pool)
{
    size_t vector_count = 0;
    for (size_t f = 0; f < matrix->front_count; f++) {
        fem_front *front = &matrix->fronts[f];
        size_t rows = front->size * matrix->width, chunks = (rows + FEM_LANES - 1) / FEM_LANES;
        front->factor = matrix->factor_count;
        front->own = vector_count;
        vector_count += FEM_LANES * chunks;
        for (size_t column = 0; column < front->pivots.count * matrix->width; column += 3) {
            matrix->factor_count += FEM_LANES * (1 + 3 * (chunks - fem_first_chunk(column)));
            matrix->work += 1.5 * (double)(rows - column) * (double)(rows - column);
        }
    }
    matrix->round_count = matrix->work > SHARED_WORK ? FEM_MOST_ROUNDS - 1 : 1;
    matrix->factor = FEM_TAKE(pool, float, matrix->factor_count);
    matrix->vectors = FEM_TAKE(pool, float, vector_count);
    matrix->scratch =
        FEM_TAKE(pool, double, schedule(matrix, (uint32_t)matrix->front_count - 1, 0, 0));
}

void fem_cholesky_plan(fem_cholesky *matrix, const fem_groups *graph, const fem_vec3 *places,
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
    free(ranks.items);
    free(spots);
    free(parts.tree.items);
    lay_out(matrix, pool);
}

void fem_cholesky_clear(const fem_cholesky *matrix)
{
    memset(matrix->blocks, 0,
           matrix->starts[matrix->node_count] * matrix->width * matrix->width * sizeof(double));
}

void fem_cholesky_add(const fem_cholesky *matrix, size_t a, size_t b, const double *block,
                      size_t stride, size_t offset, size_t size)
{
    uint32_t row = matrix->ranks[a], column = matrix->ranks[b];
    size_t at = matrix->starts[FEM_MIN(row, column)], width = matrix->width;
    while (matrix->rows[at] != FEM_MAX(row, column))
        at++;
    double *into = matrix->blocks + at * width * width + offset * (width + 1);
    size_t down = row > column ? stride : 1, across = row > column ? 1 : stride;
    for (size_t j = 0; j < size; j++)
        for (size_t i = 0; i < size; i++)
            into[j * width + i] += block[i * down + j * across];
}
