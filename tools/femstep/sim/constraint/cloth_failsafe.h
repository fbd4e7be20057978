/* The CCD fail-safe of collide/ccd_failsafe.h, applied to the nodes of cloth and soft shells. */
#ifndef SIM_CONSTRAINT_CLOTH_FAILSAFE_H
#define SIM_CONSTRAINT_CLOTH_FAILSAFE_H

#include "constraint/contact_generation.h"
#include "constraint/island.h"

/* After the substep of these contacts: undoes the crossings that it has left, and counts them. */
size_t sim_cloth_failsafe(sim_contact_generator *generator, sim_trouble *trouble);

/* Whether that applies to a piece. */
bool sim_cloth_is_guarded(const sim_piece *piece, const sim_settings *settings);

#endif
