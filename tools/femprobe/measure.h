/* The quantities of one frame, in SI units. */
#ifndef FEMPROBE_MEASURE_H
#define FEMPROBE_MEASURE_H

#include "selected_body.h"

/* Quantities come in groups that share a pass over the data. */
enum {
    MEASURE_MOTION = 1 << 0,
    MEASURE_ANGULAR = 1 << 1, /* needs MEASURE_MOTION */
    MEASURE_DISPLACEMENT = 1 << 2,
    MEASURE_YMIN = 1 << 3,
    MEASURE_VOLUME = 1 << 4,
    MEASURE_STRESS = 1 << 5,
    MEASURE_PLASTIC = 1 << 6,
    MEASURE_PIECES = 1 << 7,
    MEASURE_REPORT = 1 << 8,
};

typedef struct {
    double time;
    double mass, speed_max, kinetic, potential;
    fem_vec3 centre, velocity, momentum;
    fem_vec3 angular_momentum;
    fem_vec3 displacement;
    double ymin;
    double volume;
    double elastic, stress_max;
    double plastic_max;
    double pieces;
    fem_report report;
    double energy; /* needs MEASURE_MOTION and MEASURE_STRESS */
} measurement;

/* Measures the selected bodies that are present in the current frame. What is not in `groups` stays
 * 0, as does everything but the time when none is present. */
measurement measure(const selected_bodies *list, const fem_playback *playback, unsigned groups);

#endif
