/* Baraff and Witkin's step (1998): backward Euler with the forces linearised at its start, so that
 * one linear system is solved however far things move.
 *
 * The stiffness matrix is never formed. Its product with the move is a central difference of the
 * common forces, and the default search solves the system, with its contacts. Where the system is
 * not definite, or its answer would make energy, the step is taken with the true forces instead. */
#ifndef FEMSTEP_SOLVERS_LINEARISED_H
#define FEMSTEP_SOLVERS_LINEARISED_H

#include "solvers/island.h"

fem_outcome fem_solve_linearised(fem_island *island);

/* Fills the slots with g(origin) + K (z - origin). For an island that has `linearised` set. */
void fem_linearised_evaluate(fem_island *island);

#endif
