#include "contact/contact.h"

#include "base/map.h"

/* With more contacts than this, a pair looks its features up in a table. */
enum { CROWD = 64 };

/* In looking for the nearest contact, a gap counts this many times its length. */
static const double GAP_WEIGHT = 10;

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
    fem_float4 own = {0};
    for (size_t i = 0; i < side->node_count; i++)
        own += side->weights[i] * side->piece->solid->d[side->nodes[i]];
    return fem_add(fem_add(motion->velocity, fem_cross(motion->spin, side->arm)),
                   fem_mat_apply(motion->rotation, fem_from_float4(own)));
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

/* The first of the piece's memories that does not come before `key`. */
static size_t memory_bound(const fem_piece *piece, fem_memory key)
{
    size_t low = 0;
    for (size_t high = piece->memories.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare(&piece->memories.items[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Stands for all features with the same first part. */
static uint64_t family_of(uint64_t feature)
{
    return feature | INT32_MAX;
}

/* The contacts of each family, as a chain that ends with their count. */
typedef struct {
    fem_map firsts;
    uint32_t *nexts; /* NULL if there is no table */
} families;

/* The contact of the same feature, or else the nearest one that could bear the force. */
static size_t heir_of(const fem_memory *memory, fem_vec3 force, const fem_contact *contacts,
                      size_t count, const families *table)
{
    size_t first =
        table->nexts ? FEM_MIN(fem_map_get(&table->firsts, family_of(memory->feature)), count) : 0;
    size_t heir = first;
    while (heir < count && contacts[heir].feature != memory->feature)
        heir = table->nexts ? table->nexts[heir] : heir + 1;
    if (heir == count && table->nexts &&
        contacts->sides[fem_contact_keeper(contacts)].piece->member->kind) {
        /* A sheet has too many to search: its force stays with its own vertex or edge, or is lost.
         */
        heir = first;
        return heir < count && fem_dot(contacts[heir].axes.row[0], force) > fem_length(force) / 2
                   ? heir
                   : count;
    }
    if (heir < count)
        return heir;
    double nearest = HUGE_VAL;
    for (size_t c = 0; c < count; c++) {
        double distance = fem_distance(contacts[c].point, memory->point) +
                          GAP_WEIGHT * fem_max(contacts[c].gap.x, 0);
        if (distance < nearest && contacts[c].strength == 0 &&
            fem_dot(contacts[c].axes.row[0], force) > fem_length(force) / 2) {
            nearest = distance;
            heir = c;
        }
    }
    return heir;
}

void fem_contacts_recall(fem_vec3 *forces, const fem_contact *contacts, size_t count)
{
    int keeper = fem_contact_keeper(contacts);
    const fem_piece *piece = contacts->sides[keeper].piece;
    fem_memory key = {.other = key_of(contacts, keeper).other};
    families table = {0};
    if (count > CROWD && piece->memories.count > 0)
        table.nexts = FEM_NEW(uint32_t, count);
    for (size_t c = count; table.nexts && c-- > 0;) {
        uint32_t *first = fem_map_at(&table.firsts, family_of(contacts[c].feature));
        table.nexts[c] = (uint32_t)FEM_MIN(*first, count);
        *first = (uint32_t)c;
    }
    for (size_t i = memory_bound(piece, key);
         i < piece->memories.count && piece->memories.items[i].other == key.other; i++) {
        const fem_memory *memory = &piece->memories.items[i];
        if ((memory->feature >= FEM_FIRST_JOINT_FEATURE) != (contacts->strength > 0))
            continue;
        fem_vec3 force = fem_scale(memory->force, keeper ? -1 : 1);
        size_t heir = heir_of(memory, force, contacts, count, &table);
        if (heir < count)
            forces[heir] = fem_add(forces[heir], fem_mat_apply(contacts[heir].axes, force));
    }
    fem_map_free(&table.firsts);
    free(table.nexts);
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
