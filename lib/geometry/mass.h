/* The volume, centre and inertia of what a closed mesh encloses. */
#ifndef FEM_GEOMETRY_MASS_H
#define FEM_GEOMETRY_MASS_H

#include "geometry/triangles.h"

typedef struct {
    double volume;    /* [m^3] */
    fem_vec3 centre;  /* [m] */
    fem_mat3 inertia; /* about the centre, at a density of 1 [m^5] */
} fem_moments;

/* Exact for any closed, outward mesh that does not overlap itself. */
fem_moments fem_triangles_moments(const fem_triangles *mesh);

#endif
