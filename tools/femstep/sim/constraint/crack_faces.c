#include "constraint/crack_faces.h"

/* Fragments fit while they have turned by less than this [rad] and moved by less than this share
 * of the smaller one's radius of gyration. */
static const double MATED_TURN = 0.3, MATED_SHIFT = 0.5;

/* A fragment that lies deeper in a socket than this mean normal allows is really held by it. */
static const double MIN_FLATNESS = 0.3;

/* The teeth of a material with slower waves than this bend out of each other's way [m/s]. */
static const double SOFT_WAVE_SPEED = 100;

/* Rigid shards would jam in the hole that they came from, where real ones lose their edges. So once
 * something strikes the body at this speed [m/s] they may overlap, at twice that by this many
 * tolerances. What has been crushed is not pushed out. */
static const double CRUSHING_SPEED = 0.9, CRUSHED_DEPTH = 4;

static bool joins_shards(const sim_contact *contact)
{
    const sim_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
    return a && b && a->body == b->body && sim_body_is_shell(a->body) && !(a->flex && b->flex);
}

static bool are_mated(const sim_contact *contact)
{
    const sim_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
    if (!(sim_contact_joins_fragments(contact) || joins_shards(contact)) ||
        fem_mat_dot(a->state.rotation, b->state.rotation) < 3 - MATED_TURN * MATED_TURN)
        return false;
    fem_vec3 on_a = fem_add(a->rest_centre, sim_piece_to_local(a, contact->sides[0].arm)),
             on_b = fem_add(b->rest_centre, sim_piece_to_local(b, contact->sides[1].arm));
    return fem_distance(on_a, on_b) < MATED_SHIFT * fem_min(a->gyration_radius, b->gyration_radius);
}

/* The mean normal of the crack between a contact's pieces, in the direction of the contact's own,
 * or 0 if they have none in common. It is shorter than 1 as far as the crack wraps round. */
static fem_vec3 mean_normal(const sim_contact *contact)
{
    int s = contact->sides[1].piece->crack_walls.count < contact->sides[0].piece->crack_walls.count;
    const sim_piece *piece = contact->sides[s].piece;
    fem_vec3 sum = {0};
    double area = 0;
    for (size_t w = 0; w < piece->crack_walls.count; w++) {
        const sim_crack_wall *wall = &piece->crack_walls.items[w];
        if (sim_anchor_piece(&(sim_anchor){piece->body, .element = wall->beyond}) !=
            contact->sides[!s].piece)
            continue;
        sum = fem_add(sum, wall->area);
        area += fem_length(wall->area);
    }
    return fem_mat_apply(piece->state.rotation, fem_scale(sum, area > 0 ? (s ? 1 : -1) / area : 0));
}

/* By body: how fast anything moves against it at a contact [m/s]. */
static double *find_speeds(const sim_contacts *contacts)
{
    FEM_LIST(double) speeds = {0};
    for (const sim_contact *contact = contacts->items; contact < contacts->items + contacts->count;
         contact++)
        for (const sim_side *side = contact->sides; side < contact->sides + 2; side++) {
            if (!side->piece || !sim_body_is_broken(side->piece->body) ||
                (contact > contacts->items && sim_same_pair(contact, contact - 1)))
                continue;
            uint32_t body = side->piece->body->index;
            while (speeds.count <= body)
                FEM_PUSH(speeds, 0);
            speeds.items[body] =
                fem_max(speeds.items[body], fem_length(sim_contact_velocity(contact)));
        }
    return speeds.items;
}

void sim_crack_faces_unlock(sim_contacts *contacts)
{
    double *speeds = find_speeds(contacts);
    sim_contact *items = contacts->items;
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < contacts->count && speeds; first = end) {
        while (end < contacts->count && sim_same_pair(&items[first], &items[end]))
            end++;
        bool mated = are_mated(&items[first]);
        fem_vec3 mean = mated ? mean_normal(&items[first]) : fem_vec(0, 0, 0);
        double flatness = fem_length(mean), crushed = 0;
        bool shards = mated && joins_shards(&items[first]);
        bool unlocks = flatness > MIN_FLATNESS &&
                       sim_piece_wave_speed(items[first].sides[0].piece) > SOFT_WAVE_SPEED;
        if (flatness > 0 || shards)
            crushed =
                CRUSHED_DEPTH * sim_contact_tolerance(&items[first]) *
                fem_clamp(speeds[items[first].sides[0].piece->body->index] / CRUSHING_SPEED - 1, 0,
                          1);
        for (size_t c = first; c < end; c++) {
            double cosine = unlocks ? fem_dot(mean, items[c].axes.row[0]) / flatness : 1;
            /* Shards that fit together overlap only where their edges were drawn so. */
            if (cosine < 0 || (shards && -items[c].gap.x > sim_contact_tolerance(&items[c])))
                continue;
            if (cosine < 1)
                items[c].friction = fem_min(items[c].friction, cosine / sqrt(1 - cosine * cosine));
            if (flatness > 0 || shards)
                items[c].gap.x +=
                    fem_max(crushed, fem_min(-items[c].gap.x,
                                             CRUSHED_DEPTH * sim_contact_tolerance(&items[c])));
            if (kept++ < c)
                items[kept - 1] = items[c];
        }
    }
    contacts->count = speeds ? kept : contacts->count;
    fem_free(speeds);
}
