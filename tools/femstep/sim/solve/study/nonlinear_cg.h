/* The driver that the study solvers share. Each proposes a direction, and this does the line
 * search, with the contacts, until the default solver's residual is small enough.
 *
 * Directions are made conjugate (Hestenes and Stiefel's rule) or given momentum, which turns the
 * thousands of sweeps that a slender body needs into hundreds. Under --iterations they are not. */
#ifndef SIM_SOLVE_STUDY_NONLINEAR_CG_H
#define SIM_SOLVE_STUDY_NONLINEAR_CG_H

#include "solve/island_solver.h"

typedef struct {
    /* What the method keeps for one flex through a solve. */
    void *(*start)(sim_island_solver *solver, sim_solver_body *solver_body, fem_pool *pool);

    /* Proposes a direction from the flex's gradient and contact blocks, and leaves z as it is.
     * `taken` is the step length that the last one got. */
    void (*propose)(void *work, fem_float4 *move, double taken);

    size_t patience; /* iterations that it may take without progress */
    bool conjugates; /* it treats the nodes symmetrically, so its moves can be combined */
    bool is_newton;  /* a whole move is likely to be right */
} sim_direction_method;

sim_outcome sim_nonlinear_cg(sim_island_solver *solver, const sim_direction_method *method);

sim_outcome sim_solve_local(sim_island_solver *solver); /* the colours from first to last */
sim_outcome sim_solve_local_symmetric(sim_island_solver *solver); /* and back again */
sim_outcome sim_solve_newton(sim_island_solver *solver);
sim_outcome sim_solve_xpbd(sim_island_solver *solver);

#endif
