/* What the solver can know in advance: the LATT part. It is the coarse lattice on which the solver
 * finds smooth motion, and an order of nodes and tets that keeps neighbours together in memory. */
#ifndef FEM_BODY_LATTICE_H
#define FEM_BODY_LATTICE_H

#include "body/mesh.h"

enum { FEM_MOST_LATTICE_CELLS = 1 << 16 }; /* along one axis */

typedef struct {
    fem_vec3 origin;
    double spacing;    /* [m] */
    uint32_t cells[3]; /* along each axis */

    /* By coarse cell, along a Z-shaped curve. */
    size_t node_count;
    uint32_t *node_order;
    size_t tet_count;
    uint32_t *tet_order;
} fem_lattice;

extern const fem_part fem_lattice_part;

/* Chooses the lattice for the body's mesh, and stores it in the body. */
void fem_lattice_put(fem_body *body, const fem_mesh *mesh);

/* The cell that holds a rest position, and how far across it that lies, from 0 to 1. */
fem_vec3 fem_lattice_locate(const fem_lattice *lattice, fem_vec3 point, uint32_t cell[3]);

/* A cell's place along the curve. */
uint64_t fem_lattice_key(const uint32_t cell[3]);

#endif
