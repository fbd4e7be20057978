/* Making a closed solid of a surface as models come. */
#ifndef FEM_SKIN_CUT_HOLES_H
#define FEM_SKIN_CUT_HOLES_H

#include "geometry/triangles.h"
#include "skin/cut/complex.h"
#include "skin/cut/loops.h"

/* The surface, welded, with label 0 behind it. It may still have holes. */
fem_complex fem_complex_of_surface(const fem_triangles *surface);

/* The rims of its holes, each running as the border of a lid would. */
void fem_complex_boundary_loops(fem_loops *rims, const fem_complex *solid);

/* Adds a lid to each hole. */
void fem_complex_cap_holes(fem_complex *solid);

/* For a closed complex: where lids make up much of a connected part, it was a sheet and no solid.
 * Its lids are taken off again, and its facets made loose. */
void fem_complex_mark_sheets(fem_complex *solid);

/* For each point, its connected part; free() it. */
uint32_t *fem_complex_parts(const fem_complex *complex, size_t *part_count);

#endif
