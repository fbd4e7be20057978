/* The solid bodies at one frame, as one mesh: what .node, .msh and the matrices have in common. */
#ifndef FEMEXPORT_SOLIDS_H
#define FEMEXPORT_SOLIDS_H

#include "job.h"

typedef struct {
    FEM_LIST(subject) bodies; /* views of the take's */
    size_t node_count, tet_count;
} solids;

typedef fem_status solids_writer(job *j, const solids *all, fem_error *err);

/* Calls `write` at the first frame of the take. To have no solid is an error. */
fem_status solids_export(job *j, solids_writer *write, fem_error *err);

/* A line for each node: its number, from 1, and its position. */
void solids_print_nodes(job *j, const solids *all, sink *out);

#endif
