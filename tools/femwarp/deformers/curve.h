/* A Catmull-Rom curve through points. Its parameter runs from 0 to 1, evenly by point. */
#ifndef FEMWARP_DEFORMERS_CURVE_H
#define FEMWARP_DEFORMERS_CURVE_H

#include "geometry/bvh.h"

typedef struct {
    FEM_LIST(fem_vec3) points; /* at least one */
    bool closed;

    /* Set by curve_index. */
    size_t chord_count;
    fem_vec3 *samples; /* the chords' ends */
    fem_bvh bvh;       /* of the chords */
    double sag;        /* how far the curve may stray from a chord [m] */
} curve;

typedef struct {
    fem_vec3 point, tangent, bend; /* position, first and second derivative */
} curve_sample;

size_t curve_span_count(const curve *c);
curve_sample curve_at(const curve *c, double t);

void curve_index(curve *c);

/* Finds the parameter of the nearest point, or returns false if that is well beyond `reach`. */
bool curve_nearest(const curve *c, fem_vec3 point, double reach, double *t);
void curve_free(curve *c);

#endif
