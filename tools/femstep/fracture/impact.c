#include "fracture/impact.h"

/* A vibration that turns through more than this in a step [rad] can peak and be gone within it. */
static const double HIDDEN = 3;

/* The most ticks in the time that stands for the step. With more, the grains are softened. */
enum { MOST_TICKS = 600 };

/* The trial goes on for at most this many times as long, while damage is spreading: until there has
 * been none for this share of that time. */
static const double OVERTIME = 3, QUIET = 0.25;

static double mobility(const fem_side *side, fem_vec3 normal)
{
    if (!side->piece)
        return 0;
    fem_vec3 lever = fem_cross(side->arm, normal);
    return fem_dot(normal, fem_piece_yield(side->piece, normal)) +
           fem_dot(lever, fem_mat_apply(fem_piece_inverse_moment(side->piece), lever));
}

/* The part of a side's velocity along the normal that is ringing, too fast to carry it anywhere. It
 * is known by having turned round within the last step, as after a snap. */
static double ringing(const fem_side *side, fem_vec3 normal, double step)
{
    if (side->node_count == 0 || !fem_impact_is_hidden(side->piece, step))
        return 0;
    fem_float4 now = {0}, mean = {0};
    for (size_t i = 0; i < side->node_count; i++) {
        now += side->weights[i] * side->piece->solid->d[side->nodes[i]];
        mean += side->weights[i] * side->piece->solid->trend[side->nodes[i]];
    }
    if (fem_float4_sum(now * mean) >= 0)
        return 0;
    return fem_dot(normal, fem_mat_apply(side->piece->motion.rotation, fem_from_float4(now)));
}

fem_blow fem_blow_of(const fem_contact *contact, double step)
{
    fem_blow blow = {contact, -fem_contact_velocity(contact).x, 0, 0};
    for (int s = 0; s < 2 && blow.speed > 0; s++)
        blow.speed += (s ? -1 : 1) * ringing(&contact->sides[s], contact->axes.row[0], step);
    if (contact->strength > 0 || contact->sides[0].piece == contact->sides[1].piece ||
        !(blow.speed * step > fem_max(contact->gap.x, 0)))
        return blow;
    double sum = 0, held = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        sum += mobility(&contact->sides[s], contact->axes.row[0]);
        if (fem_side_moves(&contact->sides[s]))
            held = fem_min(held, contact->sides[s].piece->mass);
    }
    blow.mass = sum > 0 ? 1 / sum : held;
    blow.energy = blow.mass * blow.speed * blow.speed / 2;
    return blow;
}

bool fem_impact_is_hidden(const fem_piece *piece, double step)
{
    return piece->frequency * step > HIDDEN;
}

/* The step itself finds the motion along the blow. A soft striker stores the energy that the step
 * seems to lose, so none is to be had from it. */
static void find_sprays(fem_burst *burst, const fem_network *network, fem_blow blow, double step)
{
    const fem_piece *piece = network->piece;
    fem_vec3 normal = blow.contact->axes.row[0];
    burst->member = piece->member;
    fem_burst_involve(burst, piece->member);
    for (size_t i = 0; i < network->others.count; i++) {
        if (!fem_impact_is_hidden(network->others.items[i], step))
            return;
        fem_burst_involve(burst, network->others.items[i]->member);
    }
    for (size_t p = FEM_GROUND + 1; p < network->own_count; p++) {
        const fem_particle *particle = &network->particles.items[p];
        fem_vec3 velocity =
            fem_mat_apply(piece->motion.rotation, fem_from_float4(particle->velocity));
        const fem_grain *grain = &piece->member->fabric->grains[particle->grain];
        FEM_PUSH(burst->sprays,
                 (fem_spray){grain->tet, grain->mass,
                             fem_add_scaled(velocity, -fem_dot(velocity, normal), normal)});
    }
}

void fem_impact_try(fem_indices *faces, fem_burst *burst, const fem_piece *piece,
                    const fem_contacts *contacts, fem_blow blow, double step)
{
    fem_network network = fem_network_new(piece);
    double window = fem_impact_stage(&network, contacts, blow, step);
    fem_network_tune(&network, window / MOST_TICKS);
    fem_network_embrittle(&network);
    double end = window, latest = fem_min(OVERTIME * window, 2 * step);
    while (network.time < end)
        if (FEM_DISPATCH(fem_network_tick)(&network))
            end = fem_clamp(network.time + QUIET * window, end, latest);
    fem_network_add_partings(faces, &network);
    if (faces->count > 0)
        find_sprays(burst, &network, blow, step);
    fem_network_free(&network);
}
