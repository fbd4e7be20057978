/* Shells of springs, as kinds of element. */
#ifndef FEMSTEP_CLOTH_CLOTH_H
#define FEMSTEP_CLOTH_CLOTH_H

#include "elasticity/kind.h"

/* A wall of one or two layers keeps its shape, roughly, and so a frame that moves with it. Fabric
 * has no shape to keep. */
extern const fem_element_kind fem_wall_kind, fem_fabric_kind;

#endif
