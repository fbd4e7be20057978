/* Sorting pieces and contacts into islands, and stepping each with the subdivision that it needs.
 */
#ifndef SIM_WORLD_ISLANDS_H
#define SIM_WORLD_ISLANDS_H

#include "constraint/contact_generation.h"
#include "constraint/island.h"
#include "world/world.h"

typedef struct {
    size_t count;
    sim_island *items;
    fem_pool pool;
} sim_islands;

/* `pieces` are all awake. Contacts of other pieces are left out. The islands may point into
 * `contacts`. */
sim_islands sim_islands_find(sim_pieces *pieces, const sim_contacts *contacts);

/* What all the steps within one step of the world share. */
typedef struct {
    const sim_world *world;
    const sim_settings *settings;
    sim_pieces kinematic;
} sim_step_context;

/* Steps every island from the world's time. Returns a piece of one that failed, or NULL. */
const sim_piece *sim_islands_advance(const sim_step_context *shared, sim_islands *islands,
                                     double step, sim_stats *stats);

#endif
