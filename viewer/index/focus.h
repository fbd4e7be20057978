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

/* Removes the fragments that have gone far from the rest of their body, whose diagonal at rest is
 * given. Returns how many stay, which hold most of the volume. */
size_t focus_drop_far_debris(focus_piece *pieces, size_t count, double diagonal);

typedef struct {
    fem_aabb box;    /* see focus_of_pieces */
    fem_vec3 medoid; /* the centre of the piece that is nearest to the middle of the bulk */
    double size;     /* about the diagonal of the bodies if they were whole and together [m] */
    double lowest;   /* the least y, outliers included [m] */
    bool has_thrown; /* a ball has been thrown in a live run; such balls are left out */
} frame_focus;

frame_focus focus_of_frame(const fem_playback *playback);

#endif
