/* Tetrahedra as a file or TetGen gives them, before they are checked. */
#ifndef MESH2TET_TETS_H
#define MESH2TET_TETS_H

#include "base/text.h"
#include "body/mesh.h"
#include "geometry/triangles.h"

enum { MOST_TETS = 20000000 };

typedef struct {
    FEM_LIST(fem_vec3) nodes;
    FEM_LIST(uint64_t) node_labels; /* each node's number in the file */
    FEM_LIST(uint64_t) corners;     /* four labels to a tet */
    FEM_LIST(uint64_t) tet_labels;
    bool curved; /* nodes on the edges were left out */
} raw_tets;

/* Makes a sound mesh, whose arrays go to `pool`. Nodes keep their order. Tets that are inside out
 * are turned; flat and repeated ones and unused nodes are dropped; each gets a line in `notes`. */
fem_status tets_tidy(fem_mesh *mesh, fem_pool *pool, const raw_tets *raw, fem_text *notes,
                     fem_error *err);
void raw_tets_free(raw_tets *raw);

/* The outer faces of a mesh, and for each its tet; free() that too. */
fem_triangles tets_boundary(const fem_mesh *mesh, uint32_t **face_tets);

double tets_volume(const fem_mesh *mesh);

#endif
