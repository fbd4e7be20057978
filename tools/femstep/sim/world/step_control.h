/* The substeps that an island needs for its impacts and its spin.
 *
 * Impacts that can dent need the most. A stiff solid stops a ball in far less than a frame. One
 * long step spreads that impulse over its whole length, and the force then never reaches yield. So
 * the step is cut at the time of impact, and goes on in parts that start as short as the solid's
 * vibration and grow.
 *
 * A soft solid flows only so far in a step. Crushed further, it buckles like a spring and flings
 * its nodes, so a fast impact on it is taken in a few equal parts. */
#ifndef SIM_WORLD_STEP_CONTROL_H
#define SIM_WORLD_STEP_CONTROL_H

#include "constraint/island.h"

/* How a step is divided: `delay` if that is above 0, then parts that each grow by `growth`. */
typedef struct {
    size_t parts;
    double delay, first; /* [s] */
    double growth;
} sim_schedule;

static inline sim_schedule sim_schedule_even(size_t parts, double step)
{
    return (sim_schedule){parts, 0, step / (double)parts, 1};
}

/* The length of one part [s]. */
double sim_schedule_part(const sim_schedule *schedule, size_t part);

/* Graded parts from the earliest impact that can dent, or else as many equal parts as are
 * needed. */
sim_schedule sim_step_schedule(const sim_island *island, double step);

#endif
