/* The faces that a section plane leaves. */
#ifndef FEMVIEW_STAGE_SECTION_H
#define FEMVIEW_STAGE_SECTION_H

#include "stage/figure.h"

/* How far a point of the world is on the kept side of the scenery's plane, in its units. */
double section_side(const scenery *set, fem_vec3 point);

/* Adds a cap for each part of the body that the plane cuts. That of a solid is made of slices of
 * its tets, which show the quantity inside; `outlined` draws their edges too. */
void section_cap(scenery *set, const figure *body, const field *quantity, bool outlined);

#endif
