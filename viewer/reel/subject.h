/* What in a frame is worth looking at. */
#ifndef FEMVIEW_REEL_SUBJECT_H
#define FEMVIEW_REEL_SUBJECT_H

#include "body/playback.h"

typedef struct {
    fem_aabb box;
    bool fixed;   /* an obstacle: part of the subject only if it is near and not much larger */
    double speed; /* [m/s] */
} subject_piece;

/* The box around the bulk of the pieces. One that is small and further out than `slack` times the
 * bulk's radius is left out, or somewhat further if it stands still. Empty if there are none. */
fem_aabb subject_of_pieces(const subject_piece *pieces, size_t count, double slack);

/* The same for the current frame. `lowest` is the height of its lowest point, strays included. */
fem_aabb subject_of_frame(const fem_playback *playback, double *lowest);

#endif
