/* The tethers of the model "influence": see mechanics/influence.h. */
#ifndef SIM_ELEMENTS_TETHERS_H
#define SIM_ELEMENTS_TETHERS_H

#include "elements/coarse_space.h"
#include "elements/patch_builder.h"

/* Adds those of a piece's tets to its patches and its diagonal, and makes the coarse stiffness
 * theirs. */
void sim_tethers_add(sim_patch_builder *work, sim_coarse_space *coarse, const fem_mesh *mesh,
                     const fem_materials *materials);

#endif
