/* Fallbacks for rigid fragments, whose contacts the solver does not always get right. Each returns
 * how many pieces it changed, or is counted by its caller. */
#ifndef SIM_WORLD_FALLBACKS_H
#define SIM_WORLD_FALLBACKS_H

#include "constraint/island.h"

/* A spinning fragment turns far within a step, so a corner that had no contact can end in the
 * floor. This lifts it out, and changes no velocity. */
size_t sim_fragments_lift(sim_pieces *pieces, const sim_settings *settings);

/* A kinematic body has no limit to its force, nor a rigid fragment to its strength, so a pinched
 * fragment would be shot out at any speed. This holds it to the speed that an impact could give. */
size_t sim_fragments_restrain(sim_island *island, const sim_settings *settings, double step);

/* A wedged fragment can rattle for ever, too little to be seen. After each step, this says whether
 * it has long stayed in one place, so that it may sleep whatever its speed. */
bool sim_fragment_lingers(sim_piece *piece, double step);

/* Fragments wedged against a stiff flex keep its solve from converging in a step of any length. For
 * that step it can be taken as rigid, with no friction among the fragments, which so come free.
 *
 * This says whether an island has fragments and nothing softer; `step` is the host's. As a
 * `last_resort` any flex will do, and an impact beyond solving ends as an inelastic collision. */
bool sim_island_may_stiffen(const sim_island *island, double step, bool last_resort);
/* Returns the pieces that it has made rigid. The second undoes that, and frees the list. */
sim_pieces sim_island_stiffen(sim_island *island);
void sim_island_unstiffen(sim_pieces *stiffened);

#endif
