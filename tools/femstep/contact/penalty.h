/* The classic floor: a spring under each point of a surface that comes within a threshold of it.
 *
 * Unless the user states the spring, it is a tenth of the largest force on any of the body's nodes
 * so far, contact excluded, over a length. A node that sinks by ten such lengths bears that largest
 * force, so any further load only stiffens the spring. Followed in endlessly short steps, that rule
 * stops a node at this depth; an ordinary contact there does the same in steps of any length. */
#ifndef FEMSTEP_CONTACT_PENALTY_H
#define FEMSTEP_CONTACT_PENALTY_H

#include "contact/coupling.h"

/* Before a step: raises each piece's member's `peak_force` to the forces that it has now. */
void fem_penalty_watch(const fem_pieces *pieces, const fem_settings *settings, fem_team *team,
                       fem_costs *costs);

/* Takes the list's last contact, which is with the floor raised by the threshold, and puts the
 * spring and its stop in that place. */
void fem_penalty_replace(fem_contacts *contacts, const fem_settings *settings);

/* Turns a spring's row, posed as any other, into   force = -stiffness * gap   at the stage. */
void fem_penalty_pose(const fem_island *island, size_t c);

#endif
