/* Marking the faces between cells. */
#ifndef CRACKMARK_FACES_H
#define CRACKMARK_FACES_H

#include "cells.h"

/* Sets the faces and cells of `cracks`, with arrays from `pool`. Cells with no marked face between
 * them become one. `claims` gets, for each crack, the number of faces that it lies along; where
 * two cracks claim a face, it belongs to the one that is likely to open first. */
void fem_faces_mark(fem_cracks *cracks, size_t *claims, fem_pool *pool, const fem_stock *stock,
                    const fem_cells *cells);

#endif
