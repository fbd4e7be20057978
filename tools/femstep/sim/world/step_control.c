#include "world/step_control.h"

enum { MOST_PARTS = 20, MOST_CRUSHING_PARTS = 8 };

/* The first part turns the solid's slowest vibration through FIRST_TURN [rad]. */
static const double FIRST_TURN = 1, GROWTH = 1.35;

/* Equal steps that turn it through no more than this [rad] follow a blow well enough. */
static const double FOLLOWED = 1.6;

/* One part crushes a solid by no more than this share of its radius of gyration. */
static const double CRUSHED = 0.3;

/* A slower touch is no blow [m/s], however heavy. */
static const double LEAST_SPEED = 0.3;

/* The energy with which the two sides close, and how fast. It goes by their rigid motion, which
 * lasts through a blow while the surfaces already move together. */
static double closing_energy(const sim_contact *contact, double *approach)
{
    double speeds[2] = {0}, masses[2] = {0}, energy = 0;
    *approach = -contact->kinematic_velocity.x;
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s];
        if (!side->piece || side->piece->motion_type != SIM_DYNAMIC)
            continue;
        const sim_piece_state *state = &side->piece->state;
        fem_vec3 velocity = fem_add(state->velocity, fem_cross(state->spin, side->arm));
        speeds[s] = (s ? 1 : -1) * fem_dot(contact->axes.row[0], velocity);
        masses[s] = side->piece->mass;
        *approach += speeds[s];
    }
    /* Each brings its own, since the other may be backed by something. */
    for (int s = 0; s < 2; s++) {
        double speed = masses[1 - s] > 0 ? fem_clamp(speeds[s], 0, *approach) : *approach;
        energy += masses[s] * speed * speed / 2;
    }
    return energy;
}

static sim_schedule graded(double delay, double frequency, double step)
{
    double rest = step - delay;
    double wanted = log1p((GROWTH - 1) * rest * frequency / FIRST_TURN) / log(GROWTH);
    double parts = fem_clamp(ceil(wanted), 1, MOST_PARTS);
    return (sim_schedule){(size_t)parts + (delay > 0), delay,
                          rest * (GROWTH - 1) / (pow(GROWTH, parts) - 1), GROWTH};
}

sim_schedule sim_step_schedule(const sim_contact *contacts, size_t count, double step,
                               size_t even_parts)
{
    double earliest = step, frequency = 0, followed = FOLLOWED * (double)even_parts / step;
    double crushing_parts = 1;
    for (size_t c = 0; c < count; c++)
        for (int s = 0; s < 2; s++) {
            const sim_contact *contact = &contacts[c];
            const sim_piece *piece = contact->sides[s].piece;
            if (!piece || !piece->flex || !piece->flex->model->plastic || contact->max_force > 0)
                continue;
            double approach = 0, energy = closing_energy(contact, &approach);
            bool soft = piece->frequency < followed;
            if (approach < LEAST_SPEED || contact->gap.x >= approach * (soft ? step : earliest) ||
                energy < sim_denting_energy(piece))
                continue;
            if (soft) {
                double parts = ceil(approach * step / (CRUSHED * piece->gyration_radius));
                crushing_parts = fem_clamp(parts, crushing_parts, MOST_CRUSHING_PARTS);
                continue;
            }
            earliest = fem_max(contact->gap.x, 0) / approach;
            frequency = piece->frequency;
        }
    if (frequency == 0)
        return sim_schedule_even((size_t)fem_max((double)even_parts, crushing_parts), step);
    /* No part is much shorter than the vibration: its rounding would become speed. */
    double shortest = fem_min(FIRST_TURN / frequency, step / 2);
    return graded(earliest < shortest ? 0 : fem_min(earliest, step - shortest), frequency, step);
}

double sim_schedule_part(const sim_schedule *schedule, size_t part)
{
    if (schedule->delay > 0 && part-- == 0)
        return schedule->delay;
    return schedule->first * pow(schedule->growth, (double)part);
}
