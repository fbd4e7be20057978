/* The solid bodies at one frame, as one mesh: what .node, .msh and the matrices have in common. */
#ifndef FEMEXPORT_SOLIDS_H
#define FEMEXPORT_SOLIDS_H

#include "job.h"

typedef struct {
    FEM_LIST(export_mesh) bodies; /* shallow copies of the selection's */
    size_t node_count, tet_count;
} solid_set;

typedef fem_status solids_writer(job *j, const solid_set *all, fem_error *err);

/* Calls `write` at the first selected frame. Fails if there is no solid. */
fem_status solids_export(job *j, solids_writer *write, fem_error *err);

/* A line for each node: its number, from 1, and its position. */
void solids_print_nodes(job *j, const solid_set *all, sink *out);

/* A tet's nodes, numbered from `first`: the corners, and then these edges unless that is NULL. */
void solids_print_tet(const fem_mesh *mesh, size_t tet, size_t first,
                      const uint8_t edges[FEM_TET_EDGES], sink *out);

#endif
