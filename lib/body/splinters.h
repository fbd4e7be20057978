/* The skin of a body with cracks: one closed render mesh for each cell, whose edges have nothing to
 * do with the tets (Parker and O'Brien, Real-Time Deformation and Fracture in a Game Environment,
 * 2009). */
#ifndef FEM_BODY_SPLINTERS_H
#define FEM_BODY_SPLINTERS_H

#include "body/binding.h"
#include "body/cracks.h"
#include "body/hosts.h"

/* Replaces skin->surface by its cut, and ties that to the tets. The arrays go into `pool`. */
void fem_skin_cut(fem_skin *skin, fem_pool *pool, const fem_cracks *cracks, fem_hosts *hosts,
                  const fem_binding *binding);

#endif
