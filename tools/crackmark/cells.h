/* The steps of marking a solid: cut its collision mesh into shards, group its tets into cells, and
 * mark the faces between those. A cell is face-connected, has a minimum size, and owns a shard. */
#ifndef CRACKMARK_CELLS_H
#define CRACKMARK_CELLS_H

#include "patterns/target.h"
#include "skin/prefracture.h"

enum { MIN_CELL_TETS = 5 };

typedef struct {
    size_t count, crack_count;
    uint32_t *tet_cells;
    uint32_t *sides; /* [count][crack_count]: the cell's region in each pattern */
} cell_set;

cell_set cells_find(const mark_target *target, const fem_prefracture *shards,
                    const fem_cracks *cracks);
void cells_free(cell_set *cells);

static inline uint32_t cell_region(const cell_set *cells, uint32_t cell, size_t crack)
{
    return cells->sides[cell * cells->crack_count + crack];
}

/* Sets the faces and cells of `cracks`, with arrays from `pool`. Cells with no marked face between
 * them are merged. `face_counts` gets the number of faces along each crack. A face on two cracks
 * belongs to the one that is likely to open first. */
void mark_faces(fem_cracks *cracks, size_t *face_counts, fem_pool *pool, const mark_target *target,
                const cell_set *cells);

/* Cuts the target's collision mesh along the patterns, without roughness. */
fem_prefracture collision_mesh_cut(const mark_target *target, const fem_cracks *cracks,
                                   fem_point_locator *locator);

/* Sets cracks->collision_mesh from the cut mesh, for the cells and faces of `cracks`. */
void collision_mesh_finish(fem_cracks *cracks, fem_pool *pool, fem_prefracture *prefracture,
                           const mark_target *target, const fem_point_locator *locator);

#endif
