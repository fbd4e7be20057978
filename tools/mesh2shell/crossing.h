/* Triangle-triangle intersection within one mesh. */
#ifndef MESH2SHELL_CROSSING_H
#define MESH2SHELL_CROSSING_H

#include "geometry/triangles.h"

typedef struct {
    fem_vec3 origin, normal; /* the normal is twice the area long */
    double slack;            /* tolerance on (x - origin) . normal */
} plane;

plane plane_of(const fem_triangles *mesh, uint32_t triangle);

/* `planes` are those of all the triangles. Touching counts, except at the vertices that the two
 * share. Lying in one plane does not. */
bool triangles_cross(const fem_triangles *mesh, const plane *planes, uint32_t one, uint32_t other);

#endif
