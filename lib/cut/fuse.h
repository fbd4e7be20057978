/* Removing knots: clusters of points, too small to see, that no single collapse can undo. */
#ifndef FEM_CUT_FUSE_H
#define FEM_CUT_FUSE_H

#include "cut/complex.h"

/* Joins the ends of every edge up to `minute` long, and removes the facets that then vanish or
 * cancel. Every label stays closed. Returns whether anything changed. */
bool fem_complex_fuse(fem_complex *complex, double minute);

#endif
