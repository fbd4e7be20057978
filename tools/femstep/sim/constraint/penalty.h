/* The penalty floor: a spring under each point of a surface that comes within a threshold of it.
 *
 * Unless the user states the spring, it is a tenth of the largest force on any of the body's nodes
 * so far, contact excluded, over a length. A node that sinks by ten such lengths bears that largest
 * force, so any further load only stiffens the spring. Followed in endlessly short steps, that rule
 * stops a node at this depth; an ordinary contact there does the same in steps of any length. */
#ifndef SIM_CONSTRAINT_PENALTY_H
#define SIM_CONSTRAINT_PENALTY_H

#include "constraint/contact_solver.h"

/* Before a step: raises each body's `peak_force` to its largest nodal force now. */
void sim_penalty_track_peak(sim_pieces *pieces, const sim_settings *settings,
                            const fem_threads *threads, sim_stats *stats);

/* Takes the list's last contact, which is with the floor raised by the threshold, and puts the
 * spring and its stop in that place. */
void sim_penalty_replace(sim_contacts *contacts, const sim_settings *settings);

/* Turns a spring's row, prepared as any other, into   force = -stiffness * gap   at the stage. */
void sim_penalty_prepare(sim_island_solver *solver, size_t c);

#endif
