/* What a joint is, apart from where it is. */
#ifndef FEM_BODY_JOINT_H
#define FEM_BODY_JOINT_H

#include "base/vec.h"

typedef enum {
    FEM_BALL_JOINT,
    FEM_HINGE_JOINT,
    FEM_SLIDER_JOINT,
    FEM_ROPE_JOINT,
    FEM_GLUE_JOINT, /* made only from a placement's glue */
} fem_joint_kind;

/* A hinge's travel is the first body's angle about the axis [rad], and its motor gives a torque. A
 * slider's is its distance along the axis [m]. Both start at 0. */
typedef struct {
    double length;      /* of a rope [m] */
    double low, high;   /* the limits of travel; none if they are equal */
    double motor_speed; /* of travel */
    double motor_force; /* the most that the motor gives, or 0 if there is none */
    double break_force; /* or 0 if it never breaks [N] */
} fem_joint_law;

static inline bool fem_joint_law_is_valid(fem_joint_kind kind, const fem_joint_law *law)
{
    return law->low <= 0 && law->high >= 0 && law->motor_force >= 0 && law->break_force >= 0 &&
           (kind != FEM_HINGE_JOINT || law->high - law->low < 2 * FEM_PI) &&
           (kind != FEM_ROPE_JOINT || law->length > 0);
}

#endif
