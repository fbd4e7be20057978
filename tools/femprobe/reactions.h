/* What the pins, grips and joints in a region exert on a body. */
#ifndef FEMPROBE_REACTIONS_H
#define FEMPROBE_REACTIONS_H

#include "selected_body.h"

/* Sets `held`, from the region's coverage and the nodes in it. */
void reactions_choose(selected_body *selected, const fem_indices *nodes);

/* Adds the force, and its moment about a point of the world. Returns how many supports they are
 * of. */
size_t reactions_add(fem_vec3 *force, fem_vec3 *moment, const selected_body *selected,
                     fem_vec3 about);

#endif
