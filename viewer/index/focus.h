/* The focus box: the bounds that the camera should keep in view, without outliers. */
#ifndef FEMVIEW_INDEX_FOCUS_H
#define FEMVIEW_INDEX_FOCUS_H

#include "body/playback.h"

typedef struct {
    fem_aabb box;
    bool fixed;   /* an obstacle, included only if it is near and not much larger */
    double speed; /* [m/s] */
} focus_piece;

/* Bounds of the bulk of the pieces. A small piece beyond `slack` times the bulk's radius is left
 * out; the limit is larger for one at rest. Empty if there are none. */
fem_aabb focus_of_pieces(const focus_piece *pieces, size_t count, double slack);

/* The same for the current frame. `lowest` is its least y, outliers included [m]. */
fem_aabb focus_of_frame(const fem_playback *playback, double *lowest);

#endif
