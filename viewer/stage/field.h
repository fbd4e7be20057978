/* The ways to colour a body. A new one is a row of FIELDS. */
#ifndef FEMVIEW_STAGE_FIELD_H
#define FEMVIEW_STAGE_FIELD_H

#include "mechanics/stress.h"

typedef struct {
    const char *name, *title;
    const char *unit; /* NULL if the colours show no quantity */
    /* A quantity has one of these. */
    double (*of_tet)(const fem_stress *stress);
    double (*of_point)(const fem_body_state *state, fem_vec3 rest, fem_vec3 now, fem_vec3 velocity);
} field;

enum { FIELD_MATERIAL, FIELD_PIECE = 4, FIELD_COUNT = 6 };
extern const field FIELDS[FIELD_COUNT];

/* Fills a value for each node. A quantity of tets is averaged around the node by their material
 * volume, and `*peak` is raised to the highest in any tet. */
fem_status field_at_nodes(double *values, double *peak, const field *quantity,
                          const fem_body_state *state, fem_error *err);

/* The velocity of a point of a body that has no nodes [m/s]. */
fem_vec3 field_velocity(const fem_body_state *state, fem_vec3 point);

/* A round number that all but the highest hundredth of the values stay under; 0 if all are 0. */
double field_ceiling(const float *values, size_t count);

#endif
