#include "rigid/lift.h"

/* This much of the depth is left to its contacts [m]. */
static const double SUNK = 5e-4;

/* A box starts deep in the floor, and is eased out. */
static bool may_be_lifted(const fem_piece *piece)
{
    return !piece->solid && piece->collider && fem_member_is_broken(piece->member) &&
           piece->member->fragments != FEM_FRAGMENTS_BOX;
}

void fem_fragments_lift(const fem_pieces *pieces, const fem_run *run)
{
    for (size_t p = 0; p < pieces->count && run->has_floor; p++) {
        fem_piece *piece = pieces->items[p];
        fem_motion *motion = &piece->motion;
        if (!may_be_lifted(piece) || motion->centre.y - piece->reach > run->floor)
            continue;
        double lowest = fem_collider_lowest(piece->collider, motion->rotation.row[1]);
        if (motion->centre.y + lowest < run->floor - SUNK)
            motion->centre.y = run->floor - SUNK - lowest;
    }
}
