/* The cut hull: what the pieces collide with. */
#ifndef CRACKMARK_CUT_HULL_H
#define CRACKMARK_CUT_HULL_H

#include "skin/prefracture.h"
#include "stock.h"

/* Cuts the stock's hull along the smooth patterns. */
fem_prefracture fem_hull_carve(const fem_stock *stock, const fem_cracks *cracks,
                               fem_point_locator *locator);

/* Sets cracks->hull from the carving, for the cells and faces of `cracks`. */
void fem_hull_finish(fem_cracks *cracks, fem_pool *pool, fem_prefracture *prefracture,
                     const fem_stock *stock, const fem_point_locator *locator);

#endif
