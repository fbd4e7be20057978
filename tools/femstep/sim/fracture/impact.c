#include "fracture/impact.h"

/* A vibration with frequency * step above this [rad] can peak and decay within the step. */
static const double UNRESOLVED = 3;

/* The most explicit steps in the simulated window. If it needs more, the bonds are softened. */
enum { MAX_STEPS = 600 };

/* While damage spreads, the simulation is extended to at most MAX_WINDOWS windows. It ends after
 * QUIET windows without damage. */
static const double MAX_WINDOWS = 3, QUIET = 0.25;

static double inverse_mass(const sim_side *side, fem_vec3 normal)
{
    if (!side->piece)
        return 0;
    fem_vec3 lever = fem_cross(side->arm, normal);
    return fem_dot(normal, sim_piece_velocity_change(side->piece, normal)) +
           fem_dot(lever, fem_mat_apply(sim_piece_inverse_inertia(side->piece), lever));
}

/* The part of a side's normal velocity that is unresolved vibration, and so closes no gap [m/s]. It
 * is recognised by having reversed within the last step. */
static double vibration_speed(const sim_side *side, fem_vec3 normal, double step)
{
    if (side->node_count == 0 || !sim_impact_is_unresolved(side->piece, step))
        return 0;
    fem_float4 now = {0}, mean = {0};
    for (size_t i = 0; i < side->node_count; i++) {
        now += side->weights[i] * side->piece->flex->state.d[side->nodes[i]];
        mean += side->weights[i] * side->piece->flex->state.trend[side->nodes[i]];
    }
    if (fem_float4_sum(now * mean) >= 0)
        return 0;
    return fem_dot(normal, fem_mat_apply(side->piece->state.rotation, fem_from_float4(now)));
}

sim_impact sim_impact_of(const sim_contact *contact, double step)
{
    sim_impact impact = {contact, -sim_contact_velocity(contact).x, 0, 0};
    for (int s = 0; s < 2 && impact.speed > 0; s++)
        impact.speed +=
            (s ? -1 : 1) * vibration_speed(&contact->sides[s], contact->axes.row[0], step);
    if (contact->max_force > 0 || contact->sides[0].piece == contact->sides[1].piece ||
        !(impact.speed * step > fem_max(contact->gap.x, 0)))
        return impact;
    double sum = 0, min_mass = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        sum += inverse_mass(&contact->sides[s], contact->axes.row[0]);
        if (sim_side_moves(&contact->sides[s]))
            min_mass = fem_min(min_mass, contact->sides[s].piece->mass);
    }
    impact.mass = sum > 0 ? 1 / sum : min_mass;
    impact.energy = impact.mass * impact.speed * impact.speed / 2;
    return impact;
}

bool sim_impact_is_unresolved(const sim_piece *piece, double step)
{
    return piece->frequency * step > UNRESOLVED;
}

/* Only tangential velocities are kept, since the step itself finds the normal ones. A soft striker
 * stores the energy that the step seems to lose, so it causes no ejection. */
static void find_ejected_masses(sim_ejection *ejection, const sim_rbsm *rbsm, sim_impact impact,
                                double step)
{
    const sim_piece *piece = rbsm->piece;
    fem_vec3 normal = impact.contact->axes.row[0];
    ejection->body = piece->body;
    sim_ejection_add_body(ejection, piece->body);
    for (size_t i = 0; i < rbsm->others.count; i++) {
        if (!sim_impact_is_unresolved(rbsm->others.items[i], step))
            return;
        sim_ejection_add_body(ejection, rbsm->others.items[i]->body);
    }
    for (size_t p = SIM_GROUND + 1; p < rbsm->own_count; p++) {
        const sim_rigid_cell *cell = sim_rbsm_cell(rbsm, p);
        fem_vec3 v = fem_mat_apply(piece->state.rotation,
                                   fem_from_float4(rbsm->particles.items[p].velocity));
        v = fem_add_scaled(v, -fem_dot(v, normal), normal);
        FEM_PUSH(ejection->masses, (sim_ejected_mass){cell->tet, cell->mass, v});
    }
}

void sim_impact_break(fem_indices *marks, sim_ejection *ejection, const sim_piece *piece,
                      const sim_contacts *contacts, sim_impact impact, double step)
{
    sim_rbsm rbsm = sim_rbsm_new(piece);
    double window = sim_rbsm_add_contacts(&rbsm, contacts, impact, step);
    sim_rbsm_set_time_step(&rbsm, window / MAX_STEPS);
    sim_rbsm_set_strengths(&rbsm);
    double end = window, latest = fem_min(MAX_WINDOWS * window, 2 * step);
    while (rbsm.time < end)
        if (FEM_DISPATCH(sim_rbsm_step)(&rbsm))
            end = fem_clamp(rbsm.time + QUIET * window, end, latest);
    sim_rbsm_add_cuts(marks, &rbsm);
    if (marks->count > 0)
        find_ejected_masses(ejection, &rbsm, impact, step);
    sim_rbsm_free(&rbsm);
}
