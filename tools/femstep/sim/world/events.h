/* What the solve of a substep tells of: impacts, and joints that are overloaded. */
#ifndef SIM_WORLD_EVENTS_H
#define SIM_WORLD_EVENTS_H

#include "world/world.h"

/* Breaks the joints that bore more than they can, and returns whether there were any. Unless `all`,
 * it takes only the worst, since the rest may hold once those have gone. */
bool sim_events_break_joints(sim_world *world, const sim_pieces *solved, double step, bool all);

/* Adds the pieces' impacts to the step's. */
void sim_events_add_impacts(sim_world *world, const sim_pieces *solved);

/* Ends a step. One that has failed has no events, and its joints are whole again. */
void sim_events_finish(sim_world *world, bool failed);

#endif
