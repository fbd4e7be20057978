/* Placing the chosen bodies as one group: on the floor, and in many copies. */
#ifndef FEMPLACE_ARRANGE_H
#define FEMPLACE_ARRANGE_H

#include "body/scene.h"
#include "request.h"

/* Applies the request to each body that it chooses. */
fem_status place_group(fem_scene *scene, const place_request *request, fem_error *err);

/* Then replaces those by a copy for each row of the table. `chosen` says which they were. */
fem_status place_instances(fem_scene *scene, const bool *chosen, const place_request *request,
                           fem_error *err);

bool is_chosen(const fem_body *body, const place_request *request);

#endif
