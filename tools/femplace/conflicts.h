/* Conditions that cannot all hold: a pin that stops a grip, and a grip that overrules a joint. */
#ifndef FEMPLACE_CONFLICTS_H
#define FEMPLACE_CONFLICTS_H

#include "base/text.h"
#include "body/placement.h"

/* Adds a line for each. A rigid body's `mesh` is one node, at its centre of mass. */
void note_conflicts(fem_text *notes, const char *name, const fem_placement *place,
                    const fem_mesh *mesh);

#endif
