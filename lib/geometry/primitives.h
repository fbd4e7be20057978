/* Closed, welded surfaces of simple shapes, centred on the origin. */
#ifndef FEM_GEOMETRY_PRIMITIVES_H
#define FEM_GEOMETRY_PRIMITIVES_H

#include "geometry/triangles.h"

/* `steps` is the number of edges along a quarter of the equator. */
fem_triangles fem_sphere_mesh(double radius, int steps);
fem_triangles fem_box_mesh(fem_vec3 size);

#endif
