#include "world/depth.h"

/* How deep the pair of a contact lies among others [m]. */
static double pair_depth(const sim_contacts *contacts, const sim_contact *contact)
{
    double depth = 0;
    for (size_t c = 0; c < contacts->count; c++)
        if (sim_same_pair(&contacts->items[c], contact))
            depth = fem_max(depth, -contacts->items[c].gap.x);
    return depth;
}

double sim_depth_after(const sim_contacts *before, const sim_contacts *after, double step)
{
    double depth = 0, earlier = 0;
    const sim_contact *known = NULL; /* of the pair that was so deep earlier */
    for (const sim_contact *contact = after->items; contact < after->items + after->count;
         contact++) {
        double now = -contact->gap.x;
        if (!(now > 0) || sim_contact_is_joint(contact) || contact->stiffness > 0 ||
            contact->sides[0].piece == contact->sides[1].piece)
            continue;
        double deep = sim_contact_deep(contact),
               moved = step * fem_length(sim_contact_velocity(contact));
        for (const sim_side *side = contact->sides; side < contact->sides + 2; side++)
            if (sim_side_moves(side)) {
                moved += side->piece->stray;
                side->piece->state.sensors.penetration =
                    fem_max(side->piece->state.sensors.penetration, now);
            }
        if (!(fem_min(now, moved) > depth * deep))
            continue;
        if (!known || !sim_same_pair(known, contact))
            earlier = pair_depth(before, known = contact);
        depth = fem_max(depth, fem_min(sim_step_depth(earlier, now), moved) / deep);
    }
    return depth;
}

static bool has_strayed(const sim_piece *piece, double allowed)
{
    return piece->motion_type != SIM_KINEMATIC &&
           piece->stray > SIM_MAX_STRAY * allowed * piece->tolerance;
}

static bool is_near_any(const sim_piece *piece, const sim_pieces *others)
{
    for (size_t k = 0; k < others->count; k++)
        if (fem_distance(piece->state.centre, others->items[k]->state.centre) <
            piece->bounding_radius + others->items[k]->bounding_radius)
            return true;
    return false;
}

bool sim_depth_is_unknown(const sim_island *island, const sim_pieces *obstacles,
                          const sim_contacts *before, double allowed)
{
    for (size_t p = 0; p < island->piece_count; p++)
        if (has_strayed(island->pieces[p], allowed) &&
            (before->count > 0 || is_near_any(island->pieces[p], obstacles)))
            return true;
    return false;
}

double sim_depth_measure(sim_contact_generator *generator, const sim_pieces *pieces,
                         const sim_contacts *before, double step, double allowed)
{
    uint32_t *groups = FEM_NEW(uint32_t, pieces->count);
    for (size_t p = 0; p < pieces->count; p++)
        groups[p] = !has_strayed(pieces->items[p], allowed);
    sim_contacts found = sim_generator_overlaps(generator, pieces, groups);
    double depth = sim_depth_after(before, &found, step);
    sim_contacts_free(&found);
    fem_free(groups);
    return depth;
}
