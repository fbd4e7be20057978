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

fem_blow fem_blow_of(const fem_contact *contact, double step)
{
    fem_blow blow = {contact, -fem_contact_velocity(contact).x, 0, 0};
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

void fem_impact_try(fem_indices *faces, const fem_piece *piece, const fem_contacts *contacts,
                    fem_blow blow, double step)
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
    fem_network_free(&network);
}
