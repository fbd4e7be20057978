/* The LATT chunk: the coarse grid of the two-level preconditioner, and an order of nodes and tets
 * that keeps neighbours together in memory. */
#ifndef FEM_MECHANICS_COARSE_GRID_H
#define FEM_MECHANICS_COARSE_GRID_H

#include "body/mesh.h"

enum { FEM_MAX_COARSE_CELLS = 1 << 16 }; /* along one axis */

typedef struct {
    fem_vec3 origin;
    double spacing;    /* [m] */
    uint32_t cells[3]; /* along each axis */

    /* By coarse cell, in Morton order. */
    size_t node_count;
    uint32_t *node_order;
    size_t tet_count;
    uint32_t *tet_order;
} fem_coarse_grid;

extern const fem_chunk_type fem_coarse_grid_chunk;

/* Chooses the grid for the body's mesh, and stores it in the body. */
void fem_coarse_grid_put(fem_body *body, const fem_mesh *mesh);

/* The cell that holds a rest position, and how far across it that lies, from 0 to 1. */
fem_vec3 fem_coarse_grid_locate(const fem_coarse_grid *grid, fem_vec3 point, uint32_t cell[3]);

/* A cell's index along the Z-order curve. */
uint64_t fem_morton_code(const uint32_t cell[3]);

#endif
