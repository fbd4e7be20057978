/* The ways to colour a body. A new one is a row of FIELDS. */
#ifndef FEMVIEW_SCENE_FIELD_H
#define FEMVIEW_SCENE_FIELD_H

#include "mechanics/stress.h"
#include <stddef.h>

typedef struct {
    const char *name, *title;
    const char *unit; /* NULL if the colours show no quantity */
    /* A quantity has one of these. */
    double (*of_tet)(const fem_stress *stress);
    double (*of_point)(const fem_body_state *state, fem_vec3 rest, fem_vec3 now, fem_vec3 velocity);
} field;

enum { FIELD_MATERIAL, FIELD_STRESS, FIELD_PIECE = 4, FIELD_COUNT = 6 };
extern const field FIELDS[FIELD_COUNT];

/* Fills a value for each node. A quantity of tets is averaged around the node by their material
 * volume, and `*peak` is raised to the highest in any tet. Stress varies across a quadratic tet, so
 * there it replaces `stress` too, which is otherwise left as {0}. */
fem_status field_at_nodes(double *values, fem_recovery *stress, double *peak, const field *quantity,
                          const fem_body_state *state, fem_error *err);

/* The velocity of a point of a body that has no nodes [m/s]. */
fem_vec3 field_velocity(const fem_body_state *state, fem_vec3 point);

/* The 99th percentile of the positive values, rounded up for the legend; 0 if there are none. */
double field_ceiling(const float *values, size_t count);

/* The colours below are linear RGB. */
enum { RAMP_STOPS = 7 };

/* Neighbouring numbers get colours that are easy to tell apart. */
void distinct_colour(float colour[3], size_t number);

/* Stop 0 is the lowest value. Lightness rises all the way, so it reads in grey too. */
void ramp_stop_colour(float colour[3], int stop);

#endif
