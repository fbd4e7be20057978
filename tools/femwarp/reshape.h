/* Giving a body a new rest shape. */
#ifndef FEMWARP_RESHAPE_H
#define FEMWARP_RESHAPE_H

#include "chain.h"

/* Carries along every part that can follow. It drops the others, and notes which tools make them
 * again. A body that does not move is left as it is. Adds to the tally. */
fem_status reshape_body(fem_body *body, const chain *c, warp_tally *tally, fem_text *notes,
                        fem_error *err);

#endif
