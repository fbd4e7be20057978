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

void sim_islands_free(sim_islands *islands);

/* The same for the world's own islands. Those that stand stay so; with any, the pieces must be the
 * same as before. The others get their snapshots of SIM_BEFORE_SOLVE. */
void sim_islands_renew(sim_islands *islands, sim_pieces *pieces, const sim_contacts *contacts,
                       const sim_contacts *links);

/* The island of that piece, if it has one, no longer stands. */
void sim_islands_reject(sim_islands *islands, const sim_piece *piece);

/* Takes or restores the snapshots of those that stand. */
void sim_islands_for_standing(const sim_islands *islands,
                              void (*copy)(sim_piece *const *, size_t, sim_snapshot_level),
                              sim_snapshot_level level);

/* Steps every island that does not stand, from the world's time. Returns a piece of one that
 * failed, or NULL. */
const sim_piece *sim_islands_advance(const sim_step_context *shared, sim_islands *islands,
                                     double step, sim_stats *stats);

/* After that: links and rejects any two islands that have run into each other. Returns whether any
 * have. */
bool sim_islands_link(const sim_step_context *shared, sim_islands *islands, sim_contacts *links,
                      sim_stats *stats);

#endif
