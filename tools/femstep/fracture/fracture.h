/* Breaking: the triggers, and the splits that they lead to.
 *
 * It keeps no state of its own: all that has happened is in the actors' connectivity. A split
 * replaces pieces, so lists of pieces and contacts do not outlive a call that breaks one. */
#ifndef FEMSTEP_FRACTURE_FRACTURE_H
#define FEMSTEP_FRACTURE_FRACTURE_H

#include "fracture/burst.h"
#include "world/world.h"

/* Gives a member with marked faces its fabric and spares, and a shell that may tear its weave. */
void fem_fracture_prepare(fem_member *member);

/* Adds a note for each body with cracks that can never open. */
void fem_fracture_note(fem_world *world);

/* Before a step: opens the cracks whose time comes before its middle. */
fem_status fem_fracture_on_cue(fem_world *world, double step, fem_error *err);

/* Before a step, once its contacts are known: breaks what its impacts will break, so that the
 * fragments meet them with all their momentum. Adds a burst for each piece that broke. */
fem_status fem_fracture_by_impact(fem_world *world, const fem_contacts *contacts, double step,
                                  fem_bursts *bursts, fem_error *err);

/* After that step: releases the bursts, and frees the list. */
void fem_fracture_spray(const fem_world *world, fem_bursts *bursts);

/* After a step: opens what is displaced, stressed or stretched too far. */
fem_status fem_fracture_by_load(fem_world *world, double step, fem_error *err);

typedef enum { FEM_SPLIT_MADE, FEM_SPLIT_READ } fem_split_source;

/* Applies a SPLT chunk to its actor, and rebuilds the pieces that it changes. No node moves, and
 * none changes its velocity. */
fem_status fem_fracture_apply(fem_world *world, fem_chunk *chunk, fem_split_source source,
                              fem_error *err);

#endif
