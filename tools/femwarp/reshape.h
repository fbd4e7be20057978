/* Giving a body a new rest shape. */
#ifndef FEMWARP_RESHAPE_H
#define FEMWARP_RESHAPE_H

#include "chain.h"

/* Warps every chunk that can follow, drops the others, and notes which tools remake them. A body
 * that does not move is left as it is. Adds to the counts. */
fem_status reshape_body(fem_body *body, const chain *c, warp_counts *counts, fem_text *notes,
                        fem_error *err);

#endif
