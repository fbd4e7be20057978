/* Rigid pieces that are wedged together can press on each other with any force. The accelerated
 * sweeps may then run away, and end on impulses that throw the pieces apart. */
#ifndef SIM_CONSTRAINT_PGS_RESTART_H
#define SIM_CONSTRAINT_PGS_RESTART_H

#include "constraint/contact_solver.h"

/* If the impulses of an island with no solids would add energy, finds them again with plain sweeps,
 * which are slower and do not. */
void sim_pgs_restart(sim_island_solver *solver);

#endif
