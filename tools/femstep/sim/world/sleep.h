/* Islands that have come to rest are left out of the steps until something disturbs them. */
#ifndef SIM_WORLD_SLEEP_H
#define SIM_WORLD_SLEEP_H

#include "constraint/island.h"

/* Wakes the pieces that something awake or moving touches. Returns whether there were any. */
bool sim_wake_touched(sim_bodies *bodies, sim_contacts *contacts);

/* After an island's substep from `time`: runs its timers and, if `may_sleep`, puts it to sleep. */
void sim_sleep_update(sim_island *island, double time, double step, bool may_sleep);

#endif
