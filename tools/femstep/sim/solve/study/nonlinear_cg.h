/* What the solvers beside the default one share: each proposes a move, and this takes it, with the
 * contacts, until the default solver's own measure of the error is small enough.
 *
 * Moves are made conjugate (Hestenes and Stiefel's rule) or given momentum, which turns the
 * thousands of sweeps that a slender body needs into hundreds. Under --iterations they are not. */
#ifndef SIM_SOLVE_STUDY_NONLINEAR_CG_H
#define SIM_SOLVE_STUDY_NONLINEAR_CG_H

#include "solve/island_solver.h"

typedef struct {
    /* What the method keeps for one solid through a solve. */
    void *(*start)(sim_island_solver *solver, const sim_solver_body *solver_body, fem_pool *pool);

    /* From the solid's gradient and the mover's ties. It leaves z as it is. `taken` is the share of
     * the last move that was used. */
    void (*propose)(void *work, fem_float4 *move, double taken);

    size_t patience; /* iterations that it may take without progress */
    bool conjugates; /* it treats the nodes symmetrically, so its moves can be combined */
    bool is_newton;  /* a whole move is likely to be right */
} sim_direction_method;

sim_outcome sim_nonlinear_cg(sim_island_solver *solver, const sim_direction_method *method);

sim_outcome sim_solve_local(sim_island_solver *solver); /* the groups from first to last */
sim_outcome sim_solve_local_symmetric(sim_island_solver *solver); /* and back again */
sim_outcome sim_solve_newton(sim_island_solver *solver);
sim_outcome sim_solve_xpbd(sim_island_solver *solver);

#endif
