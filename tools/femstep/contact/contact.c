#include "contact/contact.h"

void fem_side_add(fem_side *side, const uint32_t nodes[4], const float weights[4], float share)
{
    const float negligible = 1e-6F; /* as at the far corners of a tet, for a point on a node */
    for (int i = 0; i < 4; i++) {
        float weight = share * weights[i];
        if (fabsf(weight) < negligible)
            continue;
        uint32_t at = 0;
        while (at < side->node_count && side->nodes[at] != nodes[i])
            at++;
        if (at == side->node_count) {
            side->nodes[side->node_count] = nodes[i];
            side->weights[side->node_count++] = 0;
        }
        side->weights[at] += weight;
    }
}

static fem_vec3 side_velocity(const fem_side *side)
{
    if (!fem_side_moves(side))
        return fem_vec(0, 0, 0);
    const fem_motion *motion = &side->piece->motion;
    fem_quad own = {0};
    for (size_t i = 0; i < side->node_count; i++)
        own += side->weights[i] * side->piece->solid->d[side->nodes[i]];
    return fem_add(fem_add(motion->velocity, fem_cross(motion->spin, side->arm)),
                   fem_mat_apply(motion->rotation, fem_from_quad(own)));
}

fem_vec3 fem_contact_velocity(const fem_contact *contact)
{
    fem_vec3 velocity =
        fem_sub(side_velocity(&contact->sides[0]), side_velocity(&contact->sides[1]));
    return fem_add(contact->drift, fem_mat_apply(contact->axes, velocity));
}

static int compare(const void *left, const void *right)
{
    const fem_memory *a = left, *b = right;
    if (a->other != b->other)
        return a->other < b->other ? -1 : 1;
    if (a->feature != b->feature)
        return a->feature < b->feature ? -1 : 1;
    return 0;
}

static fem_memory key_of(const fem_contact *contact, int keeper)
{
    const fem_piece *other = contact->sides[1 - keeper].piece;
    return (fem_memory){.other = other ? other->id : 0, .feature = contact->feature};
}

fem_vec3 fem_contact_recall(const fem_contact *contact)
{
    int keeper = fem_contact_keeper(contact);
    const fem_piece *piece = contact->sides[keeper].piece;
    fem_memory key = key_of(contact, keeper);
    const fem_memory *found =
        piece->memories.count
            ? bsearch(&key, piece->memories.items, piece->memories.count, sizeof key, compare)
            : NULL;
    return found ? fem_scale(fem_mat_apply(contact->axes, found->force), keeper ? -1 : 1)
                 : fem_vec(0, 0, 0);
}

void fem_contact_remember(const fem_contact *contact, fem_vec3 force, fem_vec3 mean_force)
{
    int keeper = fem_contact_keeper(contact);
    fem_memory memory = key_of(contact, keeper);
    memory.force = fem_scale(fem_mat_apply_transposed(contact->axes, force), keeper ? -1 : 1);
    memory.mean_force =
        fem_scale(fem_mat_apply_transposed(contact->axes, mean_force), keeper ? -1 : 1);
    memory.point = contact->point;
    FEM_PUSH(contact->sides[keeper].piece->memories, memory);
}

void fem_memories_sort(fem_piece *piece)
{
    if (piece->memories.count > 1)
        qsort(piece->memories.items, piece->memories.count, sizeof(fem_memory), compare);
}
