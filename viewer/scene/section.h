/* Caps for the cuts that the section plane makes. */
#ifndef FEMVIEW_SCENE_SECTION_H
#define FEMVIEW_SCENE_SECTION_H

#include "scene/body_view.h"

/* Signed distance of a world point from the plane, positive on the kept side, in the list's
 * units. */
double section_side(const draw_list *list, fem_vec3 point);

/* Adds a cap for each part of the body that the plane cuts. That of a solid is made of slices of
 * its tets, which show the quantity inside; `outlined` draws their edges too. */
void section_cap(draw_list *list, const body_view *body, const field *quantity, bool outlined);

#endif
