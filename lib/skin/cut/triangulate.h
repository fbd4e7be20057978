/* Triangulating planar loops, with holes. */
#ifndef FEM_SKIN_CUT_TRIANGULATE_H
#define FEM_SKIN_CUT_TRIANGULATE_H

#include "skin/cut/complex.h"
#include "skin/cut/loops.h"

/* Adds facets like `model` to the complex. Loops run counter-clockwise about `normal`, and holes
 * the other way. The border of the new facets is exactly the loops, whatever their shape; only if
 * loops cross each other can facets overlap. */
void fem_loops_triangulate(fem_complex *complex, const fem_loops *loops, fem_vec3 normal,
                           fem_facet model);

#endif
