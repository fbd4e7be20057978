#include "world/step_control.h"

#include "constraint/impact.h"

/* The mass that strikes one side of a contact, or infinity [kg]. */
static double striking_mass(const sim_contact *contact, int side)
{
    const sim_piece *other = contact->sides[!side].piece;
    return sim_side_is_dynamic(&contact->sides[!side]) ? other->mass : HUGE_VAL;
}

/* The time in which a contact crushes a flex by SIM_MAX_TRAVEL of its depth, or infinity if the
 * flex stops it sooner [s]. */
static double crushing_time(const sim_contact *contact, double approach)
{
    double time = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        const sim_piece *piece = contact->sides[s].piece;
        if (contact->sides[s].node_count == 0 || sim_body_is_fabric(piece->body))
            continue;
        /* That of the slab whose mass is spread as the piece's is. */
        double depth = sim_body_is_shell(piece->body)
                           ? piece->gyration_radius
                           : sqrt(12) * sim_piece_spread(piece, contact->axes.row[0]);
        double speed = approach * sqrt(fem_min(striking_mass(contact, s) / piece->mass, 1));
        if (speed > SIM_MAX_TRAVEL * depth * piece->frequency / 2 || piece->flex->model->plastic)
            time = fem_min(time, SIM_MAX_TRAVEL * depth / approach);
    }
    return time;
}

/* An impact is followed if it can dent, or if its rebound is the flex's own to find. One whose
 * restitution is stated is followed only as far as it can be seen. */
static bool is_worth_following(const sim_contact *contact, double approach, double host_step)
{
    double energy = 0;
    for (const sim_side *side = contact->sides; side < contact->sides + 2; side++)
        if (sim_side_is_dynamic(side))
            energy = fem_max(energy, side->piece->mass * approach * approach / 2);
    for (const sim_side *side = contact->sides; side < contact->sides + 2; side++)
        if (side->piece && side->node_count > 0 && side->piece->flex->model->plastic &&
            energy > sim_denting_energy(side->piece))
            return true;
    return !sim_impact_is_stated(contact) ||
           sim_impact_frequency(contact) * host_step < SIM_STIFF_PHASE;
}

/* The time until a gap closes, if gravity helps all that it can [s]. */
static double time_of_impact(double gap, double speed, double gravity)
{
    return gap > 0 ? 2 * gap / (speed + sqrt(speed * speed + 2 * gravity * gap)) : 0;
}

/* The time in which two free pieces slide past each other by SIM_MAX_SLIDE of the smaller; or else
 * infinity [s]. */
static double sliding_time(const sim_contact *contact)
{
    const sim_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
    if (!a || !b || a->motion_type != SIM_DYNAMIC || b->motion_type != SIM_DYNAMIC)
        return HUGE_VAL;
    fem_vec3 velocity = fem_sub(a->state.velocity, b->state.velocity);
    return SIM_MAX_SLIDE * fem_min(a->gyration_radius, b->gyration_radius) /
           fem_length(fem_cross(velocity, contact->axes.row[0]));
}

double sim_step_limit(const sim_island *island, bool accurate)
{
    double limit = HUGE_VAL;
    for (size_t p = 0; p < island->piece_count; p++) {
        const sim_piece_state *state = &island->pieces[p]->state;
        if (accurate && state->step_limit > 0)
            limit = fem_min(limit, state->step_limit);
        if (state->solve_limit > 0)
            limit = fem_min(limit, state->solve_limit);
    }
    return limit;
}

/* A taut rope pulls a light piece back to its line with a stiffness that its row takes explicitly.
 */
static double rope_step(const sim_contact *rope)
{
    double tension = fem_length(sim_contact_last_force(rope)), square = 0;
    for (const sim_side *side = rope->sides; side < rope->sides + 2; side++)
        if (sim_side_moves(side))
            square +=
                tension / side->piece->mass *
                (1 / rope->span + fem_length(side->arm) / pow(side->piece->gyration_radius, 2));
    return SIM_ROPE_PHASE / sqrt(square);
}

double sim_step_plan(const sim_island *island, const sim_settings *settings, double step,
                     bool accurate)
{
    double length = step, gravity = fem_length(settings->gravity);
    for (size_t p = 0; p < island->piece_count; p++) {
        sim_piece *piece = island->pieces[p];
        double spin = fem_length(piece->state.spin);
        if (spin > 0.1 * piece->frequency && accurate)
            length = fem_min(length, SIM_MAX_TURN / spin);
        if (!accurate)
            piece->state.step_limit = 0;
    }
    for (const sim_contact *contact = island->contacts;
         contact < island->contacts + island->contact_count; contact++) {
        for (int s = 0; s < 2 && sim_contact_is_joint(contact); s++)
            if (sim_side_moves(&contact->sides[s]))
                length =
                    fem_min(length, SIM_MAX_TURN / fem_length(contact->sides[s].piece->state.spin));
        if (contact->span > 0)
            length = fem_min(length,
                             fem_max(rope_step(contact), settings->step_length / SIM_STEP_BUDGET));
        sim_piece *flex = sim_impact_flex(contact);
        double approach = flex ? sim_centre_approach(contact) : 0;
        if (!flex || approach < SIM_IMPACT_SPEED)
            continue;
        double closing = -sim_contact_velocity(contact).x;
        double impact = time_of_impact(contact->gap.x, fem_max(closing, 0), gravity);
        if (impact >= length)
            continue;
        length = fem_min(length, impact + crushing_time(contact, approach));
        if (!accurate || closing < SIM_IMPACT_SPEED || flex->state.step_limit > 0)
            continue;
        if (!is_worth_following(contact, approach, settings->step_length)) {
            double slide = island->piece_count > SIM_FEW_PIECES ? HUGE_VAL : sliding_time(contact);
            length = fem_min(length, impact > slide ? impact - slide / 2 : impact + slide);
            continue;
        }
        double first = SIM_FIRST_PHASE / sim_impact_frequency(contact);
        if (impact > first)
            length = fem_min(length, impact - first / 2);
        else if (first < step)
            flex->state.step_limit = first;
    }
    return fem_min(length, sim_step_limit(island, accurate));
}

void sim_step_accept(const sim_island *island, const sim_settings *settings, double step,
                     size_t iterations)
{
    for (size_t p = 0; p < island->piece_count; p++) {
        sim_piece *piece = island->pieces[p];
        /* The estimate goes as the square of the step. */
        double length = fem_min(step / sqrt(piece->impact_error),
                                SIM_IMPACT_GROWTH * fem_max(step, piece->state.step_limit));
        length = fem_max(length, SIM_MIN_PHASE / piece->frequency);
        piece->state.step_limit =
            piece->impact_error > 0 && length < settings->step_length ? length : 0;
        double *limit = &piece->state.solve_limit;
        *limit *= iterations < SIM_EASY_ITERATIONS ? SIM_STEP_GROWTH : SIM_SLOW_GROWTH;
        *limit *= *limit < settings->step_length;
    }
}

void sim_step_reject(const sim_island *island, double shorter)
{
    for (size_t p = 0; p < island->piece_count; p++)
        island->pieces[p]->state.solve_limit = shorter;
}
