#include "world/step_control.h"

enum { MAX_PARTS = 20, MAX_CRUSHING_PARTS = 8, MAX_IMPACT_STEPS = 6, MAX_SHOCK_STEPS = 128 };

/* The first part has frequency * length = FIRST_PHASE [rad], and each next one is GROWTH times
 * longer. */
static const double FIRST_PHASE = 1, GROWTH = 1.35;

/* Equal steps with frequency * length up to this [rad] resolve an impact well enough. */
static const double RESOLVED_PHASE = 1.6;

/* One part crushes a solid by no more than this share of its radius of gyration. */
static const double CRUSHED = 0.3;

/* A slower contact is not an impact [m/s], however heavy. */
static const double MIN_SPEED = 0.3;

/* A flex that is hit faster than IMPACT_SPEED [m/s] vibrates and bounces only if frequency * step
 * is at most MAX_PHASE [rad]. One that would need more than STIFFEST such steps is left to its
 * restitution. */
static const double IMPACT_SPEED = 0.5, MAX_PHASE = 1.5, STIFFEST = 16;
/* Nor may an impact crush it by more than this share of its size in a step. */
static const double CRUSHING = 0.12;
/* In a solid that arrives faster than its wave speed, each layer meets the obstacle before any wave
 * has slowed it. So it may travel only this share of its depth in a step. */
static const double SHOCK_TRAVEL = 0.25;
/* The inertial forces of a rotating frame are explicit, so a soft piece may rotate this much in a
 * step [rad]. */
static const double MAX_ANGLE = 0.6;

/* The change in speed that a heavier rigid piece gets from the flex in a step [m/s]. Such an impact
 * lasts many steps, and its force peaks when the approach speed is zero. */
static double recoil(const sim_contact *contact, const sim_piece *flex, double step)
{
    const sim_piece *other = contact->sides[contact->sides[0].piece == flex].piece;
    if (!other || other->flex || other->motion_type != SIM_DYNAMIC || other->mass <= flex->mass)
        return 0;
    const sim_piece *owner = contact->sides[sim_contact_owner(contact)].piece;
    fem_vec3 force = {0};
    for (size_t i = 0; i < owner->contact_cache.count; i++)
        if (owner->contact_cache.items[i].other == (owner == other ? flex : other)->id)
            force = fem_add(force, owner->contact_cache.items[i].force);
    return fem_length(force) * step / other->mass;
}

static double steps_for_impact(const sim_contact *contact, double step)
{
    const sim_piece *softer = NULL;
    double mass = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        const sim_piece *piece = contact->sides[s].piece;
        if (piece && piece->flex && (!softer || piece->frequency < softer->frequency))
            softer = piece;
        if (piece && piece->motion_type == SIM_DYNAMIC)
            mass = fem_min(mass, piece->mass);
    }
    if (!softer || contact->max_force > 0 || softer->frequency * step / MAX_PHASE > STIFFEST)
        return 1;
    /* A lighter piece can give the flex only its own kinetic energy. */
    double approach = -sim_contact_velocity(contact).x;
    double speed = approach * sqrt(fem_min(mass / softer->mass, 1));
    if (speed < IMPACT_SPEED || approach * step < contact->gap.x)
        return recoil(contact, softer, step) > 2 * IMPACT_SPEED
                   ? softer->frequency * step / MAX_PHASE
                   : 1;
    double crushing =
        fem_min(speed * step, speed / softer->frequency) / (CRUSHING * softer->bounding_radius);
    return fem_max(softer->frequency * step / MAX_PHASE, crushing);
}

/* The thickness of the slab whose mass is spread as the piece's is along a direction [m]. */
static double depth_along(const sim_piece *piece, fem_vec3 direction)
{
    const sim_piece_state *state = &piece->state;
    fem_vec3 own = fem_mat_apply_transposed(state->rotation, direction);
    double spread =
        fem_mat_trace(state->inertia) / 2 - fem_dot(own, fem_mat_apply(state->inertia, own));
    return sqrt(12 * fem_max(spread, 0) / piece->mass);
}

/* The floor holds every vertex back, and a shell has no layers. */
static double steps_for_shock(const sim_contact *contact, double step)
{
    const sim_piece *pieces[2] = {contact->sides[0].piece, contact->sides[1].piece};
    if (!pieces[0] || !pieces[1] || contact->max_force > 0)
        return 1;
    fem_vec3 normal = contact->axes.row[0];
    double approach =
        fem_dot(normal, fem_sub(pieces[1]->state.velocity, pieces[0]->state.velocity));
    double needed = 1;
    for (int s = 0; s < 2 && approach * step > contact->gap.x; s++) {
        const sim_piece *piece = pieces[s], *other = pieces[1 - s];
        if (!piece->flex || piece->flex->model->face_count > 0)
            continue;
        double share =
            other->motion_type == SIM_DYNAMIC ? other->mass / (other->mass + piece->mass) : 1;
        if (approach * share > sim_piece_wave_speed(piece))
            needed = fem_max(needed, approach * step / (SHOCK_TRAVEL * depth_along(piece, normal)));
    }
    return needed;
}

/* How many steps the island needs for its impacts and its spin. */
static size_t steps_needed(const sim_island *island, double step)
{
    double needed = 1, shock = 1;
    for (size_t c = 0; c < island->contact_count; c++) {
        const sim_contact *contact = &island->contacts[c];
        needed = fem_max(needed, steps_for_impact(contact, step));
        shock = fem_max(shock, steps_for_shock(contact, step));
    }
    for (size_t p = 0; p < island->piece_count; p++) {
        double spin = fem_length(island->pieces[p]->state.spin);
        if (spin > 0.1 * island->pieces[p]->frequency)
            needed = fem_max(needed, spin * step / MAX_ANGLE);
    }
    return (size_t)ceil(
        fem_max(fem_min(needed, MAX_IMPACT_STEPS), fem_min(shock, MAX_SHOCK_STEPS)));
}

/* The energy with which the two sides close, and how fast. It goes by their rigid motion, which
 * lasts through an impact while the surfaces already move together. */
static double closing_energy(const sim_contact *contact, double *approach)
{
    double speeds[2] = {0}, masses[2] = {0}, energy = 0;
    *approach = -contact->kinematic_velocity.x;
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s];
        if (!side->piece || side->piece->motion_type != SIM_DYNAMIC)
            continue;
        const sim_piece_state *state = &side->piece->state;
        fem_vec3 velocity = sim_frame_velocity(state, side->arm);
        speeds[s] = (s ? 1 : -1) * fem_dot(contact->axes.row[0], velocity);
        masses[s] = side->piece->mass;
        *approach += speeds[s];
    }
    /* Each side's energy counts in full, since the other may be backed by something. */
    for (int s = 0; s < 2; s++) {
        double speed = masses[1 - s] > 0 ? fem_clamp(speeds[s], 0, *approach) : *approach;
        energy += masses[s] * speed * speed / 2;
    }
    return energy;
}

static sim_schedule graded(double delay, double frequency, double step)
{
    double rest = step - delay;
    double wanted = log1p((GROWTH - 1) * rest * frequency / FIRST_PHASE) / log(GROWTH);
    double parts = fem_clamp(ceil(wanted), 1, MAX_PARTS);
    return (sim_schedule){(size_t)parts + (delay > 0), delay,
                          rest * (GROWTH - 1) / (pow(GROWTH, parts) - 1), GROWTH};
}

sim_schedule sim_step_schedule(const sim_island *island, double step)
{
    size_t even_parts = steps_needed(island, step);
    double earliest = step, frequency = 0, resolved = RESOLVED_PHASE * (double)even_parts / step;
    double crushing_parts = 1;
    for (size_t c = 0; c < island->contact_count; c++)
        for (int s = 0; s < 2; s++) {
            const sim_contact *contact = &island->contacts[c];
            const sim_piece *piece = contact->sides[s].piece;
            if (!piece || !piece->flex || !piece->flex->model->plastic || contact->max_force > 0)
                continue;
            double approach = 0, energy = closing_energy(contact, &approach);
            bool soft = piece->frequency < resolved;
            if (approach < MIN_SPEED || contact->gap.x >= approach * (soft ? step : earliest) ||
                energy < sim_denting_energy(piece))
                continue;
            if (soft) {
                double parts = ceil(approach * step / (CRUSHED * piece->gyration_radius));
                crushing_parts = fem_clamp(parts, crushing_parts, MAX_CRUSHING_PARTS);
                continue;
            }
            earliest = fem_max(contact->gap.x, 0) / approach;
            frequency = piece->frequency;
        }
    if (frequency == 0)
        return sim_schedule_even((size_t)fem_max((double)even_parts, crushing_parts), step);
    /* No part is much shorter than the vibration: its rounding would become speed. */
    double shortest = fem_min(FIRST_PHASE / frequency, step / 2);
    return graded(earliest < shortest ? 0 : fem_min(earliest, step - shortest), frequency, step);
}

double sim_schedule_part(const sim_schedule *schedule, size_t part)
{
    if (schedule->delay > 0 && part-- == 0)
        return schedule->delay;
    return schedule->first * pow(schedule->growth, (double)part);
}
