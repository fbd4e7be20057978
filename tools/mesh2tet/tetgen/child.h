/* Running the TetGen program, which its licence keeps us from linking. */
#ifndef MESH2TET_CHILD_H
#define MESH2TET_CHILD_H

#include "import/volume/tets.h"

typedef struct {
    double largest_volume; /* of a tet [m^3] */
    size_t max_points;     /* that it may add; without a cap it can refine for ever */
    unsigned seconds;
} tetgen_limits;

/* Fills every region that the surface encloses, and keeps its triangles. A surface that TetGen
 * rejects is bad input; a TetGen that is missing or runs too long is a failure of the system. */
fem_status run_tetgen(fem_elements *raw, const fem_triangles *surface, tetgen_limits limits,
                      fem_error *err);

#endif
