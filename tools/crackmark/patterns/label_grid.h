/* The walls between the labelled boxes of a rectilinear grid. */
#ifndef CRACKMARK_PATTERNS_LABEL_GRID_H
#define CRACKMARK_PATTERNS_LABEL_GRID_H

#include "patterns/pattern.h"

/* Box i of an axis lies between its planes i and i + 1. */
typedef struct label_grid {
    size_t counts[3]; /* of boxes */
    double *planes[3];
    uint32_t *labels; /* with x running fastest */
    /* Or NULL: moves the grid's point that has these planes. */
    fem_vec3 (*place)(const struct label_grid *grid, const size_t at[3], fem_vec3 point);
    const void *context;
} label_grid;

/* Boxes of these sides from `low`. The outer ones of each axis reach past the target. */
label_grid label_grid_new(const mark_target *target, fem_vec3 low, fem_vec3 sides,
                          const size_t counts[3]);
void label_grid_free(label_grid *grid);

static inline size_t label_grid_size(const label_grid *grid)
{
    return grid->counts[0] * grid->counts[1] * grid->counts[2];
}

static inline size_t label_grid_index(const label_grid *grid, const size_t at[3])
{
    return at[0] + grid->counts[0] * (at[1] + grid->counts[1] * at[2]);
}

static inline void label_grid_locate(size_t at[3], const label_grid *grid, size_t index)
{
    for (int i = 0; i < 3; index /= grid->counts[i++])
        at[i] = index % grid->counts[i];
}

void label_grid_add_walls(fem_complex *walls, const label_grid *grid);

#endif
