/* Viscous drag on all of a piece's motion. Half a step of it comes before each step and half after,
 * which is exact to second order with any integrator. */
#ifndef FEMSTEP_WORLD_DRAG_H
#define FEMSTEP_WORLD_DRAG_H

#include "world/piece.h"

void fem_drag_apply(const fem_pieces *pieces, double time);

#endif
