/* When the fragments of a broken body are rigid.
 *
 * One turns rigid when it has been calm for a moment, and deformable again when a blow or a change
 * of load would deform it enough to matter. Only the nodes' motion is looked at, so this serves
 * every kind of element. */
#ifndef FEMSTEP_RIGID_FRAGMENTS_H
#define FEMSTEP_RIGID_FRAGMENTS_H

#include "world/world.h"

/* Whether steps of this length could never show the piece bend elastically. */
bool fem_fragment_is_stiff(const fem_piece *piece, double step);

/* Before a step, once its contacts are known: thaws what they will deform. Returns whether any
 * piece changed, in which case the contacts must be found again. */
bool fem_fragments_thaw(fem_world *world, const fem_contacts *contacts, double step);

/* After a step: freezes what has become calm. */
void fem_fragments_freeze(fem_world *world, double step);

#endif
