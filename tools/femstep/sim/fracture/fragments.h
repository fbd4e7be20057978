/* Level of detail for the fragments of a broken body.
 *
 * A fragment freezes (becomes rigid) when it has been calm for a moment, and thaws when an impact
 * or a change of load would deform it enough to matter. Only the nodes' motion is used, so this
 * serves every type of element. */
#ifndef SIM_FRACTURE_FRAGMENTS_H
#define SIM_FRACTURE_FRAGMENTS_H

#include "constraint/contact.h"

/* Whether the piece's elastic deformation is negligible at this step length. */
bool sim_fragment_is_stiff(const sim_piece *piece, double step);

/* Whether a fully pinned fragment is as good as a fixed obstacle. */
bool sim_fragment_stays_put(const sim_piece *piece, double step);

/* Before a step, once its contacts are known: thaws what they will deform. Returns how many
 * pieces changed; if any did, the contacts must be found again. */
size_t sim_fragments_thaw(sim_bodies *bodies, const sim_contacts *contacts, double step);

/* After a step: freezes what has become calm, and returns how many pieces that is. */
size_t sim_fragments_freeze(sim_bodies *bodies, double step);

#endif
