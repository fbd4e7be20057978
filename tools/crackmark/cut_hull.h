/* The cut hull: what the pieces collide with. */
#ifndef CRACKMARK_CUT_HULL_H
#define CRACKMARK_CUT_HULL_H

#include "body/carving.h"
#include "stock.h"

/* Cuts the stock's hull along the smooth patterns. */
fem_carving fem_hull_carve(const fem_stock *stock, const fem_cracks *cracks, fem_hosts *hosts);

/* Sets cracks->hull from the carving, for the cells and faces of `cracks`. */
void fem_hull_finish(fem_cracks *cracks, fem_pool *pool, fem_carving *carving,
                     const fem_stock *stock, const fem_hosts *hosts);

#endif
