/* Nested dissection of a large island, for the loops over its contacts that add to their pieces.
 *
 * The pieces are halved by planes, into a number of leaves that depends on the island's size alone.
 * A pair belongs to the lowest node of that tree which holds both its pieces. The nodes of one
 * level then share no piece, so they run in parallel, and the levels run from the leaves to the
 * root. */
#ifndef SIM_CONSTRAINT_DISSECTION_H
#define SIM_CONSTRAINT_DISSECTION_H

#include "base/parallel.h"
#include "base/sets.h"
#include "constraint/island.h"

enum { SIM_MAX_DISSECTIONS = 3, SIM_MAX_DOMAINS = (2 << SIM_MAX_DISSECTIONS) - 1 };

/* A domain is a node of the tree. The children of domain d are 2 d + 1 and 2 d + 2. */
typedef struct {
    size_t depth, count;
    fem_groups pairs;  /* by domain */
    fem_groups pieces; /* by domain, as solver indices; only the leaves have any */
    const fem_threads *threads;
} sim_dissection;

/* For the solver's contacts, once they are grouped in pairs. */
sim_dissection sim_dissection_new(const sim_island_solver *solver);
void sim_dissection_free(sim_dissection *dissection);

/* Calls `task` for each domain. */
void sim_dissection_run(const sim_dissection *dissection, fem_task_function *task, void *context);

#endif
