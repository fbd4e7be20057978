/* Cutting a surface along the border of a region. */
#ifndef FEMASSEMBLE_BORDER_H
#define FEMASSEMBLE_BORDER_H

#include "body/region.h"
#include "body/surface.h"

/* Splits each edge that has one end in the region and one outside. The shape and the attributes
 * stay as they are, and the new arrays come from `pool`. */
void split_at_border(fem_surface *surface, fem_pool *pool, const fem_region *region);

#endif
