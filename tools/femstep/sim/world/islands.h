/* Sorting pieces and contacts into islands, and stepping those on the threads. */
#ifndef SIM_WORLD_ISLANDS_H
#define SIM_WORLD_ISLANDS_H

#include "world/island_step.h"

typedef struct {
    size_t count;
    sim_island *items;
    fem_pool pool;
} sim_islands;

/* `pieces` are all awake. Contacts of other pieces are left out. The islands may point into
 * `contacts`. The two pieces of each of the `links` share an island too. */
sim_islands sim_islands_find(sim_pieces *pieces, const sim_contacts *contacts,
                             const sim_contacts *links);

/* Steps every island from the world's time. Returns a piece of one that failed, or NULL. */
const sim_piece *sim_islands_advance(const sim_step_context *shared, sim_islands *islands,
                                     double step, sim_stats *stats);

/* After that: adds a link wherever two islands have run into each other. Returns whether any have.
 */
bool sim_islands_link(const sim_step_context *shared, const sim_islands *islands,
                      sim_contacts *links, sim_stats *stats);

#endif
