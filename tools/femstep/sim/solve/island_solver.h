/* One step of one island: its stages, each a minimisation under its contacts. */
#ifndef SIM_SOLVE_ISLAND_SOLVER_H
#define SIM_SOLVE_ISLAND_SOLVER_H

#include "constraint/island.h"

/* Takes one step. If it does not converge, the pieces are left at the best that was found. */
sim_outcome sim_island_solve(sim_piece *const *pieces, size_t piece_count,
                             const sim_contact *contacts, size_t contact_count,
                             const sim_settings *settings, double time, double step,
                             const fem_threads *threads, sim_stats *stats);

sim_outcome sim_solve_lbfgs(sim_island_solver *solver);

/* The parts of L-BFGS that other solvers share. The first sets each flex's gradient at z, and keeps
 * the elastic forces unless z has `moved`. The second returns the residual of that gradient; it
 * needs `anew` at first, and `negligible` says that only rounding is left. */
void sim_stage_gradient(sim_island_solver *solver, bool moved);
double sim_stage_residual(sim_island_solver *solver, bool anew, bool *negligible);

/* The largest residual of the flexes, sqrt(g . H g / the energy of its motion), from the sums in
 * their blocks. The error is `negligible` at the level of rounding. */
double sim_island_residual(const sim_island_solver *solver, bool *negligible);

/* A solve that takes long is accepted at up to this many times the tolerance. */
#define SIM_WIDEST 3.0

#endif
