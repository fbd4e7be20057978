#include "constraint/contact.h"

#include "base/map.h"

/* With more contacts than this, a pair looks its features up in a table. */
enum { CROWD = 64 };

/* In looking for the nearest contact, a gap counts this many times its length. */
static const double GAP_WEIGHT = 10;

void sim_side_add(sim_side *side, const uint32_t nodes[4], const float weights[4], float share)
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

static fem_vec3 side_velocity(const sim_side *side)
{
    if (!sim_side_moves(side))
        return fem_vec(0, 0, 0);
    const sim_piece_state *state = &side->piece->state;
    fem_float4 own = {0};
    for (size_t i = 0; i < side->node_count; i++)
        own += side->weights[i] * side->piece->flex->state.d[side->nodes[i]];
    return fem_add(fem_add(state->velocity, fem_cross(state->spin, side->arm)),
                   fem_mat_apply(state->rotation, fem_from_float4(own)));
}

fem_vec3 sim_contact_velocity(const sim_contact *contact)
{
    fem_vec3 velocity =
        fem_sub(side_velocity(&contact->sides[0]), side_velocity(&contact->sides[1]));
    return fem_add(contact->kinematic_velocity, fem_mat_apply(contact->axes, velocity));
}

static int compare(const void *left, const void *right)
{
    const sim_cached_contact *a = left, *b = right;
    if (a->other != b->other)
        return a->other < b->other ? -1 : 1;
    if (a->feature != b->feature)
        return a->feature < b->feature ? -1 : 1;
    return 0;
}

static sim_cached_contact key_of(const sim_contact *contact, int keeper)
{
    const sim_piece *other = contact->sides[1 - keeper].piece;
    uint64_t world = contact->max_force > 0 ? UINT64_MAX : 0; /* a joint's target, or the floor */
    return (sim_cached_contact){.other = other ? other->id : world, .feature = contact->feature};
}

/* The first of the piece's memories that does not come before `key`. */
static size_t memory_bound(const sim_piece *piece, sim_cached_contact key)
{
    size_t low = 0;
    for (size_t high = piece->contact_cache.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare(&piece->contact_cache.items[middle], &key) < 0)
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
static size_t heir_of(const sim_cached_contact *cached, fem_vec3 force, const sim_contact *contacts,
                      size_t count, const families *table)
{
    size_t first =
        table->nexts ? FEM_MIN(fem_map_get(&table->firsts, family_of(cached->feature)), count) : 0;
    size_t heir = first;
    while (heir < count && contacts[heir].feature != cached->feature)
        heir = table->nexts ? table->nexts[heir] : heir + 1;
    if (heir == count && table->nexts &&
        sim_body_is_shell(contacts->sides[sim_contact_owner(contacts)].piece->body)) {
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
        double distance = fem_distance(contacts[c].point, cached->point) +
                          GAP_WEIGHT * fem_max(contacts[c].gap.x, 0);
        if (distance < nearest && contacts[c].max_force == 0 &&
            fem_dot(contacts[c].axes.row[0], force) > fem_length(force) / 2) {
            nearest = distance;
            heir = c;
        }
    }
    return heir;
}

size_t sim_contacts_warm_start(fem_vec3 *forces, const sim_contact *contacts, size_t count)
{
    int keeper = sim_contact_owner(contacts);
    const sim_piece *piece = contacts->sides[keeper].piece;
    sim_cached_contact key = {.other = key_of(contacts, keeper).other};
    families table = {0};
    size_t moved = 0;
    if (count > CROWD && piece->contact_cache.count > 0)
        table.nexts = FEM_NEW(uint32_t, count);
    for (size_t c = count; table.nexts && c-- > 0;) {
        uint32_t *first = fem_map_at(&table.firsts, family_of(contacts[c].feature));
        table.nexts[c] = (uint32_t)FEM_MIN(*first, count);
        *first = (uint32_t)c;
    }
    for (size_t i = memory_bound(piece, key);
         i < piece->contact_cache.count && piece->contact_cache.items[i].other == key.other; i++) {
        const sim_cached_contact *cached = &piece->contact_cache.items[i];
        if ((cached->feature >= SIM_FIRST_JOINT_FEATURE) != (contacts->max_force > 0))
            continue;
        fem_vec3 force = fem_scale(cached->force, keeper ? -1 : 1);
        size_t heir = heir_of(cached, force, contacts, count, &table);
        moved += heir < count && contacts[heir].feature != cached->feature;
        if (heir < count)
            forces[heir] = fem_add(forces[heir], fem_mat_apply(contacts[heir].axes, force));
    }
    fem_map_free(&table.firsts);
    fem_free(table.nexts);
    return moved;
}

void sim_contact_cache_add(const sim_contact *contact, fem_vec3 force, fem_vec3 mean_force)
{
    int keeper = sim_contact_owner(contact);
    sim_cached_contact cached = key_of(contact, keeper);
    cached.force = fem_scale(fem_mat_apply_transposed(contact->axes, force), keeper ? -1 : 1);
    cached.mean_force =
        fem_scale(fem_mat_apply_transposed(contact->axes, mean_force), keeper ? -1 : 1);
    cached.point = contact->point;
    FEM_PUSH(contact->sides[keeper].piece->contact_cache, cached);
}

void sim_contact_cache_sort(sim_piece *piece)
{
    if (piece->contact_cache.count > 1)
        fem_sort(piece->contact_cache.items, piece->contact_cache.count, sizeof(sim_cached_contact),
                 compare);
}
