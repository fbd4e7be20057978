/* A new, sound surface for a mesh that cannot be mended triangle by triangle. */
#ifndef FEM_IMPORT_REPAIR_RESURFACE_H
#define FEM_IMPORT_REPAIR_RESURFACE_H

#include "geometry/triangles.h"

/* A step for which the new surface has about 50,000 triangles. */
double fem_resurface_step(const fem_triangles *mesh);

/* The closed manifold surface of all that closed, outward shells wind round. Walls too thin for the
 * grid become a little over one step thick. */
fem_triangles fem_resurface(const fem_triangles *shells, double step);

/* The same for triangles with gaps and holes between them. Thin walls may be lost. */
fem_triangles fem_resurface_soup(const fem_triangles *soup, double step);

/* Gives a new surface back the sharp edges and corners of its source. */
void fem_sharpen(fem_triangles *mesh, const fem_triangles *source, double step);

#endif
