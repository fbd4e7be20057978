#include "rigid/linger.h"

/* No point may stray further than this [m], or this share of its reach, in this time [s]. */
static const double RATTLE = 2e-3, RATTLE_SHARE = 0.04, LINGER_TIME = 0.5;

bool fem_fragment_lingers(fem_piece *piece, double step)
{
    fem_motion *motion = &piece->motion;
    fem_haunt *haunt = &motion->haunt;
    if (piece->solid || !fem_member_is_broken(piece->member)) {
        *haunt = (fem_haunt){0};
        return false;
    }
    fem_mat3 turn = fem_mat_add_scaled(motion->rotation, -1, haunt->rotation);
    double strayed = fem_distance(motion->centre, haunt->centre) +
                     piece->reach * sqrt(fem_mat_dot(turn, turn) / 2);
    if (strayed < fem_min(RATTLE, RATTLE_SHARE * piece->reach))
        haunt->time += step;
    else
        *haunt = (fem_haunt){motion->rotation, motion->centre, 0};
    return haunt->time >= LINGER_TIME;
}
