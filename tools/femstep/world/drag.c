#include "world/drag.h"

void fem_drag_apply(const fem_pieces *pieces, double time)
{
    for (size_t p = 0; p < pieces->count; p++) {
        fem_piece *piece = pieces->items[p];
        if (piece->member->actor->materials.drag == 0)
            continue;
        double left = exp(-piece->member->actor->materials.drag * time);
        fem_motion *motion = &piece->motion;
        motion->velocity = fem_scale(motion->velocity, left);
        motion->spin = fem_scale(motion->spin, left);
        motion->momentum = fem_scale(motion->momentum, left);
        for (size_t n = 0; piece->solid && n < piece->solid->row_count; n++)
            piece->solid->d[n] *= (float)left;
    }
}
