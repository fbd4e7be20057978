/* Grouping tets into cells that the solver can use: each is connected through its faces, is no
 * dust, and has a shard of the hull. */
#ifndef CRACKMARK_CELLS_H
#define CRACKMARK_CELLS_H

#include "skin/prefracture.h"
#include "stock.h"

enum { FEM_LEAST_CELL_TETS = 5 };

typedef struct {
    size_t count, crack_count;
    uint32_t *tet_cells;
    uint32_t *sides; /* [count][crack_count]: the region of each pattern that a cell stands for */
} fem_cells;

fem_cells fem_cells_find(const fem_stock *stock, const fem_prefracture *collision_mesh,
                         const fem_cracks *cracks);
void fem_cells_free(fem_cells *cells);

static inline uint32_t fem_cell_side(const fem_cells *cells, uint32_t cell, size_t crack)
{
    return cells->sides[cell * cells->crack_count + crack];
}

#endif
