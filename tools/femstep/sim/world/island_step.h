/* An island's way through one step of the world: in one solve if that stands, or else in shorter
 * parts, with contacts found again for each.
 *
 * A solve stands if it has converged, has gained no energy beyond the work done on it, and has left
 * no contact deep. The solves of one step have a budget: see model/tuning.h. */
#ifndef SIM_WORLD_ISLAND_STEP_H
#define SIM_WORLD_ISLAND_STEP_H

#include "constraint/contact_generation.h"
#include "constraint/island.h"
#include "world/world.h"

/* What all the islands share. */
typedef struct {
    const sim_world *world;
    const sim_settings *settings;
    sim_pieces kinematic;
} sim_step_context;

/* Steps it from the world's time. Its pieces need a snapshot of SIM_BEFORE_SOLVE. */
void sim_island_advance(sim_island *island, const sim_step_context *shared, double step);

#endif
