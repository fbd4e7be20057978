/* Marching cubes: the boundary of a region that is known by testing points. */
#ifndef FEM_IMPORT_REPAIR_CONTOUR_H
#define FEM_IMPORT_REPAIR_CONTOUR_H

#include "geometry/triangles.h"

typedef enum { FEM_ALL_OUT, FEM_ALL_IN, FEM_MIXED } fem_containment;

typedef struct {
    /* Classifies a ball. FEM_MIXED is always a valid answer, except for a radius of 0. */
    fem_containment (*classify)(const void *context, fem_vec3 centre, double radius);
    /* Where the surface lies between two neighbouring points of the grid. */
    fem_vec3 (*crossing)(const void *context, fem_vec3 in, fem_vec3 out);
    const void *context;
} fem_implicit_surface;

/* A closed, manifold, outward mesh round the part of the region within `bounds`, by marching cubes
 * of side `step`. It has about three triangles for each step squared of area, or none. */
fem_triangles fem_contour(const fem_implicit_surface *field, fem_aabb bounds, double step);

#endif
