/* Short steps for blows that can dent.
 *
 * A stiff solid stops a ball in far less than a frame. One long step spreads that impulse over its
 * whole length, and the force then never reaches yield. So the step is cut where the blow lands,
 * and goes on in parts that start as short as the solid's vibration and grow.
 *
 * A soft solid flows only so far in a step. Crushed further, it buckles like a spring and flings
 * its nodes, so a fast blow on it is taken in a few equal parts. */
#ifndef FEMSTEP_WORLD_BLOWS_H
#define FEMSTEP_WORLD_BLOWS_H

#include "contact/contact.h"

/* How a step is divided: `delay` if that is above 0, then parts that each grow by `growth`. */
typedef struct {
    size_t parts;
    double delay, first; /* [s] */
    double growth;
} fem_schedule;

static inline fem_schedule fem_schedule_even(size_t parts, double step)
{
    return (fem_schedule){parts, 0, step / (double)parts, 1};
}

/* The length of one part [s]. */
double fem_schedule_part(const fem_schedule *schedule, size_t part);

/* The least energy that leaves a mark on a piece with elements, or infinity [J]. */
double fem_denting_energy(const fem_piece *piece);

/* A schedule for the earliest blow among the contacts, or else at least `even_parts` equal parts.
 */
fem_schedule fem_blow_plan(const fem_contact *contacts, size_t count, double step,
                           size_t even_parts);

#endif
