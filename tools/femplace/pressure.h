/* From a region to the part of a solid's surface on which a pressure acts. */
#ifndef FEMPLACE_PRESSURE_H
#define FEMPLACE_PRESSURE_H

#include "request.h"

/* Adds the loads of one --pressure or --gas: one for each cavity that it fills, and one for the
 * rest. `mesh` is elevated if it may be quadratic. The new arrays come from the pool. */
fem_status add_pressure(fem_placement *place, const fem_body *body, const fem_mesh *mesh,
                        const action *act, fem_pool *pool, fem_error *err);

#endif
