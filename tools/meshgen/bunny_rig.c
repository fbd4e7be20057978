/* The bunny's skeleton, and its hop. */
#include "rig.h"

enum { BODY, HEAD };

static const double ON_GROUND = 0.4; /* the share of a hop */
static const double HEIGHT = 0.11;   /* [m] */

/* The body turns and squashes about a point of the ground. */
static const bone BONES[] = {{"body", -1, {{-0.03, 0, 0}}, {{-0.03, 0.08, 0}}, 0.09},
                             {"head", BODY, {{0.06, 0.12, 0}}, {{0.1, 0.16, 0}}, 0.05}};

/* On the spot, from the bottom of a crouch. */
static double hop(bone_pose *bones, double phase)
{
    double flown = fem_clamp((phase - ON_GROUND / 2) / (1 - ON_GROUND), 0, 1);
    double crouch = pow(cos(FEM_PI * fem_min(fem_min(phase, 1 - phase) / ON_GROUND, 0.5)), 2);
    double rise = 4 * flown * (1 - flown), pitch = 0.3 * rise * sin(2 * FEM_PI * flown);
    bones[BODY].shift.y = HEIGHT * rise;
    bones[BODY].turn.z = pitch;
    bones[BODY].growth = fem_scale(fem_vec(0.07, -0.16, 0.09), crouch - 0.3 * rise);
    bones[HEAD].turn.z = -0.5 * pitch - 0.15 * crouch;
    return 0;
}

static const clip CLIPS[] = {{"hop", 0.55, hop}};

const rig BUNNY_RIG = {BONES, FEM_COUNT(BONES), CLIPS, FEM_COUNT(CLIPS), NULL};
