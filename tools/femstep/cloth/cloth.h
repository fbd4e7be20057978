/* A shell of springs, as a kind of element: cloth, or a wall of one or two layers. */
#ifndef FEMSTEP_CLOTH_CLOTH_H
#define FEMSTEP_CLOTH_CLOTH_H

#include "elasticity/kind.h"

extern const fem_element_kind fem_cloth_kind;

#endif
