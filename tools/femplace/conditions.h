/* From a region to the nodes, and the ties, on which a condition acts. */
#ifndef FEMPLACE_CONDITIONS_H
#define FEMPLACE_CONDITIONS_H

#include "body/coverage.h"
#include "body/placement.h"

typedef FEM_LIST(fem_tet_part) tie_list;

/* A region on one body, with linear or with quadratic elements. */
typedef struct {
    const fem_mesh *mesh;
    const fem_region *region;
    const fem_coverage *coverage; /* NULL if the region means its nodes */
    const fem_indices *nodes;     /* of the linear mesh, in the region */
    tie_list *ties;               /* of the body so far; tie i counts as node `node_count` + i */
} region_on_mesh;

/* Each lists nodes or ties in rising order; free() the items. */
fem_indices held_by(const region_on_mesh *where);
fem_indices glued_by(const region_on_mesh *where);

/* The corners in the region, and the nodes of the edges between them. */
fem_indices nodes_within(const region_on_mesh *where);

/* Sets the share of a force that each takes, or NULL for one in proportion to mass; free() it. */
fem_indices loaded_by(const region_on_mesh *where, double **shares);

/* The centre of the bounds of what the region covers. */
fem_vec3 centre_of(const region_on_mesh *where);

#endif
