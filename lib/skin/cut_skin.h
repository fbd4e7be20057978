/* The skin of a body with cracks: one closed render mesh for each cell, whose edges have nothing to
 * do with the tets (Parker and O'Brien, Real-Time Deformation and Fracture in a Game Environment,
 * 2009). */
#ifndef FEM_SKIN_CUT_SKIN_H
#define FEM_SKIN_CUT_SKIN_H

#include "body/cracks.h"
#include "skin/binding.h"
#include "skin/point_location.h"

/* Replaces skin->surface by its cut, and binds that to the tets. The arrays go into `pool`. */
void fem_skin_cut(fem_skin *skin, fem_pool *pool, const fem_cracks *cracks,
                  fem_point_locator *locator, const fem_skin_options *options);

#endif
