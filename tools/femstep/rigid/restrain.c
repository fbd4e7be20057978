#include "rigid/restrain.h"

#include "base/rotation.h"

/* A blow gives at most this many times the striker's speed. */
static const double REBOUND = 2;

/* About the speed of a chip from stone that is crushed: its strength over its impedance [m/s]. */
static const double CHIP_SPEED = 3;

static bool is_shard(const fem_piece *piece)
{
    return !piece->solid && fem_member_is_broken(piece->member);
}

/* The speed of a rigid motion with the same energy, roughly [m/s]. */
static double speed_of(const fem_piece *piece, const fem_motion *motion)
{
    return hypot(fem_length(motion->velocity), piece->radius * fem_length(motion->spin));
}

/* Of the fastest thing that is not a shard; 0 unless a driven body pushes the island. */
static double striking_speed(const fem_group *group)
{
    double fastest = 0;
    for (size_t c = 0; c < group->contact_count; c++)
        fastest = fem_max(fastest, fem_length(group->contacts[c].drift));
    for (size_t p = 0; p < group->piece_count && fastest > 0; p++) {
        const fem_piece *piece = group->pieces[p];
        if (is_shard(piece))
            continue;
        fem_motion before = fem_snapshot_motion(piece, FEM_BEFORE_STEP);
        fastest = fem_max(fastest, fem_max(speed_of(piece, &before), fem_piece_top_speed(piece)));
    }
    return fastest;
}

/* Keeps that share of the step's travel, and of the velocity. */
static void slow_down(fem_piece *piece, const fem_motion *before, double share, double step)
{
    fem_motion *motion = &piece->motion;
    motion->velocity = fem_scale(motion->velocity, share);
    motion->spin = fem_scale(motion->spin, share);
    motion->centre = fem_add_scaled(before->centre, share, fem_sub(motion->centre, before->centre));
    motion->rotation =
        fem_mat_mul(fem_rotation_from_vector(fem_scale(motion->spin, step)), before->rotation);
    fem_piece_reframe(piece);
}

void fem_fragments_restrain(const fem_group *group, const fem_run *run, double step)
{
    double striking = striking_speed(group);
    for (size_t p = 0; p < group->piece_count && striking > 0; p++) {
        fem_piece *piece = group->pieces[p];
        if (!is_shard(piece))
            continue;
        fem_motion before = fem_snapshot_motion(piece, FEM_BEFORE_STEP);
        double falling = speed_of(piece, &before) + fem_length(run->gravity) * step;
        double most = fem_max(falling, CHIP_SPEED + REBOUND * striking);
        double speed = fem_max(speed_of(piece, &piece->motion),
                               fem_distance(piece->motion.centre, before.centre) / step);
        if (speed > most)
            slow_down(piece, &before, most / speed, step);
    }
}
