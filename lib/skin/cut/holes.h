/* Making a closed complex from a surface that may have holes. */
#ifndef FEM_SKIN_CUT_HOLES_H
#define FEM_SKIN_CUT_HOLES_H

#include "geometry/triangles.h"
#include "skin/cut/complex.h"
#include "skin/cut/loops.h"

/* The surface, welded, with label 0 behind it. It may still have holes. */
fem_complex fem_complex_of_surface(const fem_triangles *surface);

/* The boundary loops of its holes, each directed as the boundary of a cap would be. */
void fem_complex_boundary_loops(fem_loops *loops, const fem_complex *solid);

/* Caps each hole with a fan from its centroid. */
void fem_complex_cap_holes(fem_complex *solid);

/* For a capped complex: a connected part whose caps have much of its area is a sheet, not a solid.
 * Its caps are removed again, and its facets get `is_sheet`. */
void fem_complex_mark_sheets(fem_complex *solid);

/* For each point, its connected part; fem_free() it. */
uint32_t *fem_complex_parts(const fem_complex *complex, size_t *part_count);

#endif
