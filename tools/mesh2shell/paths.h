/* The extrusion path of each node of a thick shell, ignoring collisions. */
#ifndef MESH2SHELL_PATHS_H
#define MESH2SHELL_PATHS_H

#include "geometry/triangles.h"

typedef struct {
    fem_vec3 direction; /* unit, inward */
    double slant;       /* the thickness gained per depth: below 1 at a crease */
    double start, goal; /* depths: a negligible first one, and the greatest [m] */
} path;

/* One for each vertex of the outer wall; free() them. */
path *paths_plan(const fem_triangles *outer, double thickness);

#endif
