/* Resurfacing: an isosurface of the winding number, for a mesh that cannot be repaired in place. */
#ifndef FEM_IMPORT_REPAIR_RESURFACE_H
#define FEM_IMPORT_REPAIR_RESURFACE_H

#include "geometry/triangles.h"

/* A step for which the new surface has about 50,000 triangles. */
double fem_resurface_step(const fem_triangles *mesh);

/* The closed manifold boundary of the union of closed, outward surfaces. Walls too thin for the
 * grid become a little over one step thick. */
fem_triangles fem_resurface(const fem_triangles *surfaces, double step);

/* The same for triangles with gaps and holes between them. Thin walls may be lost. */
fem_triangles fem_resurface_soup(const fem_triangles *soup, double step);

/* Restores the sharp edges and corners of the source to a resurfaced mesh. */
void fem_sharpen(fem_triangles *mesh, const fem_triangles *source, double step);

#endif
