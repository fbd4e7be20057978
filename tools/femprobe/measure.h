/* The quantities of one frame, in SI units. */
#ifndef FEMPROBE_MEASURE_H
#define FEMPROBE_MEASURE_H

#include "tensors.h"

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
    MEASURE_REACTIONS = 1 << 9,
    MEASURE_STRESS_TENSOR = 1 << 10,
    MEASURE_STRAIN_TENSOR = 1 << 11,
    MEASURE_EXTREMES = 1 << 12, /* of those two */
    MEASURE_CAVITIES = 1 << 13,
};

typedef struct {
    double time, load;
    double mass, speed_max, kinetic, potential;
    fem_vec3 centre, velocity, momentum;
    fem_vec3 angular_momentum;
    fem_vec3 displacement;
    double ymin;
    double volume;
    double elastic, stress_max;
    bool lacks_stress; /* all that is measured is rigid fragments */
    double plastic_max;
    double pieces;
    fem_report report;
    fem_vec3 pin_force, pin_moment;
    bool misses_supports; /* the bodies have some, and none is in the region */
    tensor_summary stress, strain;
    double cavity_volume, cavity_pressure;
    double energy; /* needs MEASURE_MOTION and MEASURE_STRESS */
} measurement;

/* Measures the selected bodies that are present in the current frame. What is not in `groups` stays
 * 0, as does everything but the time when none is present. Moments are about `about`. */
measurement measure(const selected_bodies *list, const fem_playback *playback, unsigned groups,
                    fem_vec3 about);

#endif
