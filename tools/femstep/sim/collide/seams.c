/* Where obstacles lie flush, the side of each is hidden in the next. A soft body that slides over
 * them sinks in a little, and would catch on those sides. */
#include "collide/narrow_phase.h"

/* A contact is tested this many slops out along its normal. */
static const double PROBE_SLOPS = 4;

/* Returns the obstacle's side of a contact, or -1. */
static int obstacle_side(const sim_contact_point *contact, const sim_shape *shapes)
{
    for (int s = 0; s < 2; s++)
        if (shapes[contact->sides[s].shape].is_obstacle &&
            shapes[contact->sides[!s].shape].vertices)
            return s;
    return -1;
}

/* `keys` are the pairs of a soft shape << 32 | an obstacle that it is near, in order. */
static bool is_hidden(const sim_contact_point *contact, const sim_shape *shapes,
                      const uint64_t *keys, size_t count, fem_indices *scratch)
{
    int s = obstacle_side(contact, shapes);
    if (s < 0)
        return false;
    uint64_t soft = contact->sides[!s].shape;
    size_t low = 0;
    for (size_t high = count; low < high;)
        if (keys[(low + high) / 2] >> 32 < soft)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    double slop = fem_min(SIM_SLOP, SIM_SLOP_OF_SIZE * sim_shape_radius(&shapes[soft]));
    fem_vec3 probe =
        fem_add_scaled(contact->sides[s].point, (s ? 1 : -1) * PROBE_SLOPS * slop, contact->normal);
    for (size_t k = low; k < count && keys[k] >> 32 == soft; k++)
        if ((uint32_t)keys[k] != contact->sides[s].shape &&
            sim_shape_covers(&shapes[(uint32_t)keys[k]], probe, slop, scratch))
            return true;
    return false;
}

void sim_drop_hidden_contacts(sim_contact_points *contacts, const sim_shape *shapes)
{
    FEM_LIST(uint64_t) keys = {0};
    for (size_t c = 0; c < contacts->count; c++) {
        const sim_contact_point *contact = &contacts->items[c];
        int s = obstacle_side(contact, shapes);
        if (s >= 0 && (c == 0 || sim_point_pair(contact) != sim_point_pair(contact - 1)))
            FEM_PUSH(keys, (uint64_t)contact->sides[!s].shape << 32 | contact->sides[s].shape);
    }
    sim_sort_keys(keys.items, keys.count);
    fem_indices scratch = {0};
    size_t kept = keys.count > 1 ? 0 : contacts->count;
    for (size_t c = kept; c < contacts->count; c++)
        if (!is_hidden(&contacts->items[c], shapes, keys.items, keys.count, &scratch))
            contacts->items[kept++] = contacts->items[c];
    contacts->count = kept;
    fem_free(scratch.items);
    fem_free(keys.items);
}
