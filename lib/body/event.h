/* What a step tells of, apart from its splits. */
#ifndef FEM_BODY_EVENT_H
#define FEM_BODY_EVENT_H

#include "base/vec.h"

#include <stdint.h>

typedef enum { FEM_IMPACT, FEM_JOINT_BREAK } fem_event_kind;

typedef struct {
    uint32_t kind;
    uint32_t bodies[2], pieces[2]; /* the second body is FEM_NONE for the floor, or the world */
    uint32_t joint;                /* that broke, or FEM_NONE */
} fem_event_parties;

typedef struct {
    double time;        /* [s] */
    fem_vec3 point;     /* in the world */
    fem_vec3 direction; /* of the force on the first body */
    double size;        /* an impact's impulse [N s], or the force that broke a joint [N] */
    double speed;       /* with which the two met [m/s] */
} fem_event_measures;

typedef struct {
    fem_event_parties who;
    fem_event_measures what;
} fem_event;

/* Adds a later part of the same impact. It keeps the time and the place where that began. */
static inline void fem_impact_merge(fem_event_measures *impact, const fem_event_measures *part)
{
    impact->direction = fem_unit(
        fem_add_scaled(fem_scale(impact->direction, impact->size), part->size, part->direction));
    impact->size += part->size;
    impact->speed = fem_max(impact->speed, part->speed);
}

#endif
