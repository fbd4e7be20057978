/* The collision surface of a soft body. */
#ifndef MESH2TET_HULL_H
#define MESH2TET_HULL_H

#include "body/collision_mesh.h"
#include "body/mesh.h"
#include "import/repair/remesh.h"
#include "import/repair/repair.h"

/* Limits for simplifying a closed surface, under which its walls keep a thickness. */
fem_simplify_options surface_detail(const fem_triangles *closed, double longest_edge,
                                    double budget);

/* The hull of a solid whose elements are `cell` wide, without its tets. Its arrays go to `pool`.
 * Returns the part that each vertex lies on; free() it. */
uint32_t *hull_of_solid(fem_collision_mesh *collision_mesh, const fem_repaired_surface *solid,
                        double cell, fem_pool *pool);

/* Ties each vertex to the tet that holds it, or the nearest; each shell to one piece. */
void hull_embed(fem_collision_mesh *collision_mesh, const fem_mesh *mesh, fem_pool *pool);

/* The whole hull of tets that came from a file. */
fem_status hull_of_tets(fem_collision_mesh *collision_mesh, const fem_mesh *mesh, fem_pool *pool,
                        fem_error *err);

/* The side of a cube that holds five tets of the mesh's mean volume. */
double mean_cell(const fem_mesh *mesh);

#endif
