/* The problem of constraint/pgs.h by Newton's method on the pieces' velocities, for when mass
 * ratios or redundant contacts stall the sweeps.
 *
 * It is a proximal point method. Each round gives every row a little more compliance, about its
 * present impulse, and fixes the radius of its friction cone. The impulses are then a function of
 * the velocities w, and the round minimises a convex function with the gradient
 *
 *   M w - J^T impulse(J w)
 *
 * by a sparse Cholesky factor and an exact line search, as MuJoCo and SAP (Castro and others, 2022)
 * do. */
#ifndef SIM_CONSTRAINT_RIGID_NEWTON_H
#define SIM_CONSTRAINT_RIGID_NEWTON_H

#include "constraint/contact_solver.h"

/* About what a solve costs, in sweeps; or infinity if that is surely above `most`. Otherwise the
 * first call in a step analyses the matrix. */
typedef double sim_newton_cost_function(sim_island_solver *solver, double most);
FEM_DECLARE_VARIANTS(sim_newton_cost_function, sim_rigid_newton_cost);

/* Goes on from the present impulses. A `rough` solve, one of many within a stage, takes fewer
 * rounds. */
typedef void sim_newton_function(sim_island_solver *solver, bool rough);
FEM_DECLARE_VARIANTS(sim_newton_function, sim_rigid_newton_solve);

#endif
