/* The tethers of the model "influence": see mechanics/influence.h. */
#ifndef SIM_ELEMENTS_TETHERS_H
#define SIM_ELEMENTS_TETHERS_H

#include "elements/patch_builder.h"

/* Adds them to the patches and the diagonal, and replaces the coarse stiffness by theirs. */
void sim_tethers_add(sim_patch_builder *work, const fem_mesh *mesh, const fem_materials *materials);

#endif
