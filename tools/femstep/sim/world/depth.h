/* How deep a step has left its contacts, as sim_outcome has it, by a collision test at its end. */
#ifndef SIM_WORLD_DEPTH_H
#define SIM_WORLD_DEPTH_H

#include "constraint/contact_generation.h"
#include "constraint/island.h"

static inline bool sim_depth_is_judged(const sim_settings *settings)
{
    return !settings->is_static && settings->iterations == 0;
}

/* From the contacts that the step began with, and those found after it. What lies deeper than its
 * points have moved is not that step's doing, and a shorter one would not avoid it. */
double sim_depth_after(const sim_contacts *before, const sim_contacts *after, double step);

/* Whether a piece has left the path along which its contacts were sought, by much more than the
 * `allowed` depth. One in free flight has only swung on its arc, which the test for the floor
 * allows for. */
bool sim_depth_is_unknown(const sim_island *island, const sim_pieces *obstacles,
                          const sim_contacts *before, double allowed);

/* Tests those of the pieces, and frees the generator. */
double sim_depth_measure(sim_contact_generator *generator, const sim_pieces *pieces,
                         const sim_contacts *before, double step, double allowed);

#endif
