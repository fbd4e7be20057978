/* Starting a solid out of its rest shape. */
#ifndef FEMPLACE_DEFORM_H
#define FEMPLACE_DEFORM_H

#include "request.h"

/* Scrambles and then stretches the shape in which the placement starts the body. The new offsets
 * are in the pool. */
fem_status deform_body(fem_placement *place, const fem_body *body, const request *asked,
                       fem_pool *pool, fem_error *err);

#endif
