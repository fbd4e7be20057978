/* Welding coincident vertices, by spatial hashing. */
#ifndef FEM_GEOMETRY_WELD_H
#define FEM_GEOMETRY_WELD_H

#include "geometry/triangles.h"

/* For each point, the index of its welded vertex (its "place"), in order of first use; fem_free()
 * it. A point joins an earlier one within `tolerance` on every axis; with 0, only an equal one. */
uint32_t *fem_weld(const fem_vec3 *points, size_t count, double tolerance, size_t *place_count);

/* A copy with one vertex at each place. Triangles keep their numbers, even those that collapse. */
fem_triangles fem_triangles_weld(const fem_triangles *mesh, double tolerance);

/* Whether some edge has only one triangle, once equal points are welded. */
bool fem_triangles_have_border(const fem_triangles *mesh);

#endif
