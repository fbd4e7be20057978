#include "fracture/impact.h"

/* A vibration that turns through more than this in a step [rad] can peak and be gone within it. */
static const double HIDDEN = 3;

/* The most ticks in the time that stands for the step. With more, the grains are softened. */
enum { MOST_TICKS = 600 };

/* The trial goes on for at most this many times as long, while damage is spreading: until there has
 * been none for this share of that time. */
static const double OVERTIME = 3, QUIET = 0.25;

static double mobility(const sim_side *side, fem_vec3 normal)
{
    if (!side->piece)
        return 0;
    fem_vec3 lever = fem_cross(side->arm, normal);
    return fem_dot(normal, sim_piece_velocity_change(side->piece, normal)) +
           fem_dot(lever, fem_mat_apply(sim_piece_inverse_inertia(side->piece), lever));
}

/* The part of a side's velocity along the normal that is ringing, too fast to carry it anywhere. It
 * is known by having turned round within the last step, as after a snap. */
static double ringing(const sim_side *side, fem_vec3 normal, double step)
{
    if (side->node_count == 0 || !sim_impact_is_hidden(side->piece, step))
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
        impact.speed += (s ? -1 : 1) * ringing(&contact->sides[s], contact->axes.row[0], step);
    if (contact->max_force > 0 || contact->sides[0].piece == contact->sides[1].piece ||
        !(impact.speed * step > fem_max(contact->gap.x, 0)))
        return impact;
    double sum = 0, held = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        sum += mobility(&contact->sides[s], contact->axes.row[0]);
        if (sim_side_moves(&contact->sides[s]))
            held = fem_min(held, contact->sides[s].piece->mass);
    }
    impact.mass = sum > 0 ? 1 / sum : held;
    impact.energy = impact.mass * impact.speed * impact.speed / 2;
    return impact;
}

bool sim_impact_is_hidden(const sim_piece *piece, double step)
{
    return piece->frequency * step > HIDDEN;
}

/* The step itself finds the motion along the blow. A soft striker stores the energy that the step
 * seems to lose, so none is to be had from it. */
static void find_sprays(sim_ejection *burst, const sim_rbsm *network, sim_impact impact,
                        double step)
{
    const sim_piece *piece = network->piece;
    fem_vec3 normal = impact.contact->axes.row[0];
    burst->body = piece->body;
    sim_ejection_involve(burst, piece->body);
    for (size_t i = 0; i < network->others.count; i++) {
        if (!sim_impact_is_hidden(network->others.items[i], step))
            return;
        sim_ejection_involve(burst, network->others.items[i]->body);
    }
    for (size_t p = SIM_GROUND + 1; p < network->own_count; p++) {
        const sim_particle *particle = &network->particles.items[p];
        fem_vec3 velocity =
            fem_mat_apply(piece->state.rotation, fem_from_float4(particle->velocity));
        const sim_rigid_cell *grain = &piece->body->model->graph->grains[particle->grain];
        FEM_PUSH(burst->sprays,
                 (sim_ejected_mass){grain->tet, grain->mass,
                                    fem_add_scaled(velocity, -fem_dot(velocity, normal), normal)});
    }
}

void sim_impact_try(fem_indices *faces, sim_ejection *burst, const sim_piece *piece,
                    const sim_contacts *contacts, sim_impact impact, double step)
{
    sim_rbsm network = sim_rbsm_new(piece);
    double window = sim_rbsm_add_contacts(&network, contacts, impact, step);
    sim_rbsm_tune(&network, window / MOST_TICKS);
    sim_rbsm_embrittle(&network);
    double end = window, latest = fem_min(OVERTIME * window, 2 * step);
    while (network.time < end)
        if (FEM_DISPATCH(sim_rbsm_step)(&network))
            end = fem_clamp(network.time + QUIET * window, end, latest);
    sim_rbsm_add_partings(faces, &network);
    if (faces->count > 0)
        find_sprays(burst, &network, impact, step);
    sim_rbsm_free(&network);
}
