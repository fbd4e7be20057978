/* The tethers of the model "influence": see mechanics/influence.h. */
#ifndef FEMSTEP_MODELS_TETHERS_H
#define FEMSTEP_MODELS_TETHERS_H

#include "models/patching.h"
#include "solvers/coarse.h"

/* Adds those of a piece's tets to its patches and its diagonal, and makes the coarse stiffness
 * theirs. */
void fem_tethers_add(fem_patching *work, fem_coarse *coarse, const fem_mesh *mesh,
                     const fem_materials *materials);

#endif
