/* Shards that are wedged against a stiff solid make its solve too noisy to converge, in a step of
 * any length. Its bending could not be seen, so for that one step it is taken as rigid. The
 * shards lose their friction on each other too, as if their edges had crumbled, and so come free.
 */
#ifndef FEMSTEP_RIGID_STIFFEN_H
#define FEMSTEP_RIGID_STIFFEN_H

#include "world/islands.h"

/* Whether the island holds fragments and nothing softer. `step` is the world's.
 *
 * When `desperate`, soft and whole solids will do: a blow that crushes them beyond solving then
 * ends as an inelastic collision, which keeps momentum. */
bool fem_island_may_stiffen(const fem_group *group, double step, bool desperate);

/* Puts its solids to rest and takes their nodes out of its contacts. Returns their pieces. */
fem_pieces fem_island_stiffen(fem_group *group);

/* After the step: gives them their elements back, and frees the list. */
void fem_island_unstiffen(fem_pieces *stiffened);

#endif
