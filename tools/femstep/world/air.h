/* Pressure and wind on the faces of a shell or a cloth. */
#ifndef FEMSTEP_WORLD_AIR_H
#define FEMSTEP_WORLD_AIR_H

#include "solvers/island.h"

/* Before each stage: puts their forces after the solid's steady loads. `rotation` is the frame's
 * at that stage. */
void fem_air_load(const fem_island *island, fem_piece *piece, fem_mat3 rotation);

#endif
