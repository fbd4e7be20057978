/* The collision mesh of a soft body. */
#ifndef MESH2TET_COLLISION_MESH_H
#define MESH2TET_COLLISION_MESH_H

#include "body/collision_mesh.h"
#include "body/mesh.h"
#include "import/repair/remesh.h"
#include "import/repair/repair.h"

/* Limits for simplifying a closed surface, under which its walls keep a thickness. */
fem_simplify_options surface_detail(const fem_triangles *closed, double longest_edge,
                                    double budget);

/* The collision mesh of a solid whose elements are `cell` wide, not yet embedded. Its arrays go to
 * `pool`. Returns the part that each vertex lies on; free() it. */
uint32_t *collision_mesh_of_solid(fem_collision_mesh *collision_mesh,
                                  const fem_repaired_surface *solid, double cell, fem_pool *pool);

/* Embeds each vertex in the tet that holds it, or the nearest, with each shell in one piece. */
void collision_mesh_embed(fem_collision_mesh *collision_mesh, const fem_mesh *mesh, fem_pool *pool);

/* The embedded collision mesh of tets that came from a file. */
fem_status collision_mesh_of_tets(fem_collision_mesh *collision_mesh, const fem_mesh *mesh,
                                  fem_pool *pool, fem_error *err);

/* The side of a cube that holds five tets of the mesh's mean volume. */
double mean_cell(const fem_mesh *mesh);

#endif
