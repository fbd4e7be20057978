/* The forces of a solid whose matter is not plain. */
#ifndef FEMSTEP_MODELS_MODELS_H
#define FEMSTEP_MODELS_MODELS_H

#include "elasticity/solid.h"

/* Adds them to a solid that has its tets and its coarse matrices. Springs and tethers take the
 * place of the tets' law. `numbers` holds the solid's number for each of the body's nodes. */
void fem_models_add(fem_solid *solid, const fem_body_state *actor, const uint32_t *numbers,
                    fem_pool *pool);

#endif
