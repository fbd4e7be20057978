/* Shells and cloth that tear: the triggers, and the splits that they lead to. As with solids, all
 * that has happened is in the actors' connectivity, and a split replaces pieces. */
#ifndef FEMSTEP_TEARING_TEARING_H
#define FEMSTEP_TEARING_TEARING_H

#include "fracture/burst.h"
#include "world/world.h"

/* Before a step: opens the cracks whose time comes before its middle. */
fem_status fem_tear_on_cue(fem_world *world, double step, fem_error *err);

/* Before a step, once its contacts are known: adds the splits of the stiff walls that its blows
 * will break, and a burst for each. No piece is replaced yet, so the contacts stay valid. */
void fem_tear_by_impact(fem_world *world, const fem_contacts *contacts, double step,
                        fem_chunks *splits, fem_bursts *bursts);

/* Records and applies the splits, and empties the list. */
fem_status fem_tear_apply(fem_world *world, fem_chunks *splits, fem_error *err);

/* After a step: opens what is displaced or strained too far. */
fem_status fem_tear_by_load(fem_world *world, fem_error *err);

#endif
