/* Removing knots: clusters of points, too small to see, that no single collapse can undo. */
#ifndef FEM_SKIN_CUT_WELD_H
#define FEM_SKIN_CUT_WELD_H

#include "skin/cut/complex.h"

/* Joins the ends of every edge up to `minute` long, and removes the facets that then vanish or
 * cancel. Every label stays closed. Returns whether anything changed. */
bool fem_complex_weld(fem_complex *complex, double minute);

#endif
