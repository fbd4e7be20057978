/* What the solvers beside the default one share: each proposes a move, and this takes it, with the
 * contacts, until the default solver's own measure of the error is small enough.
 *
 * Moves are made conjugate (Hestenes and Stiefel's rule) or given momentum, which turns the
 * thousands of sweeps that a slender body needs into hundreds. Under --iterations they are not. */
#ifndef FEMSTEP_SOLVERS_DESCENT_H
#define FEMSTEP_SOLVERS_DESCENT_H

#include "solvers/island.h"

typedef struct {
    /* What the method keeps for one solid through a solve. */
    void *(*start)(fem_island *island, const fem_mover *mover, fem_pool *pool);

    /* From the solid's gradient and the mover's ties. It leaves z as it is. `taken` is the share of
     * the last move that was used. */
    void (*propose)(void *work, fem_float4 *move, double taken);

    size_t patience; /* iterations that it may take without progress */
    bool conjugates; /* it treats the nodes symmetrically, so its moves can be combined */
    bool is_newton;  /* a whole move is likely to be right */
} fem_proposer;

fem_outcome fem_descend(fem_island *island, const fem_proposer *method);

fem_outcome fem_solve_local(fem_island *island);           /* the groups from first to last */
fem_outcome fem_solve_local_symmetric(fem_island *island); /* and back again */
fem_outcome fem_solve_newton(fem_island *island);
fem_outcome fem_solve_xpbd(fem_island *island);

#endif
