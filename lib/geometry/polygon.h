/* Polygon triangulation, by ear clipping. */
#ifndef FEM_GEOMETRY_POLYGON_H
#define FEM_GEOMETRY_POLYGON_H

#include "base/memory.h"
#include "base/vec.h"

/* The normal times the area. */
fem_vec3 fem_polygon_area(const fem_vec3 *corners, size_t count);

/* Writes count - 2 triangles, as indices into `corners`, wound like the polygon. It may be concave
 * and need not be flat. A quad always becomes (a, b, c) and (a, c, d), from one of its corners. */
void fem_polygon_triangulate(uint32_t (*triangles)[3], const fem_vec3 *corners, size_t count);

#endif
