/* From a list of tets to a valid mesh, and its boundary. */
#ifndef FEM_IMPORT_VOLUME_TETS_H
#define FEM_IMPORT_VOLUME_TETS_H

#include "body/named_sets.h"
#include "geometry/triangles.h"
#include "import/volume/elements.h"

#define FEM_NO_OUTSIDE "the tets overlap so that they have no outside: mesh it again"

/* Makes a mesh of resolved elements; its arrays go to `pool`. Nodes keep their order. Tets that are
 * inside out are flipped; flat and repeated ones and unused nodes are dropped. Each of these gets a
 * line in `notes`, and so does a mesh in several pieces. `sets` may be NULL. */
fem_status fem_tets_clean_up(fem_mesh *mesh, fem_named_sets *sets, fem_pool *pool,
                             const fem_elements *elements, fem_text *notes, fem_error *err);

/* The outer faces of a mesh and, unless `face_tets` is NULL, the tet of each; free() that too. */
fem_triangles fem_tets_boundary(const fem_mesh *mesh, uint32_t **face_tets);

#endif
