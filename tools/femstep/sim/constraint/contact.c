#include "constraint/contact.h"

#include "base/map.h"

/* With more contacts than this, a pair looks its features up in a table. */
enum { MAX_LINEAR_SEARCH = 64 };

/* In looking for the nearest contact, a gap counts this many times its length. */
static const double GAP_WEIGHT = 10;

void sim_contacts_free(sim_contacts *contacts)
{
    fem_free(contacts->items);
    fem_pool_free(&contacts->nodes);
}

void sim_side_add(sim_side *side, sim_side_node buffer[SIM_SIDE_NODES],
                  const sim_node_weights *point, float share)
{
    const float negligible = 1e-6F; /* as at the far corners of a tet, for a point on a node */
    side->nodes = buffer;
    for (uint32_t i = 0; i < point->count && share != 0; i++) {
        float weight = share * point->weights[i];
        if (fabsf(weight) < negligible)
            continue;
        size_t at = 0;
        while (at < side->node_count && buffer[at].node != point->nodes[i])
            at++;
        if (at == side->node_count)
            buffer[side->node_count++] = (sim_side_node){.node = point->nodes[i]};
        buffer[at].weight += weight;
    }
}

fem_vec3 sim_side_velocity(const sim_side *side)
{
    if (!sim_side_moves(side))
        return fem_vec(0, 0, 0);
    const sim_piece_state *state = &side->piece->state;
    fem_float4 own = {0};
    for (size_t i = 0; i < side->node_count; i++)
        own += side->nodes[i].weight * side->piece->flex->state.d[side->nodes[i].node];
    return fem_add(sim_frame_velocity(state, side->arm),
                   fem_mat_apply(state->rotation, fem_from_float4(own)));
}

fem_vec3 sim_contact_velocity(const sim_contact *contact)
{
    fem_vec3 velocity =
        fem_sub(sim_side_velocity(&contact->sides[0]), sim_side_velocity(&contact->sides[1]));
    return fem_add(contact->kinematic_velocity, fem_mat_apply(contact->axes, velocity));
}

fem_vec3 sim_contact_bulk_velocity(const sim_contact *contact)
{
    fem_vec3 velocity = fem_mat_apply_transposed(contact->axes, contact->kinematic_velocity);
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s];
        velocity = fem_add_scaled(velocity, s ? -1 : 1,
                                  sim_side_is_dynamic(side) ? side->piece->state.velocity
                                                            : sim_side_velocity(side));
    }
    return velocity;
}

double sim_contact_tolerance(const sim_contact *contact)
{
    double tolerance = HUGE_VAL;
    for (const sim_side *side = contact->sides; side < contact->sides + 2; side++)
        if (sim_side_moves(side))
            tolerance = fem_min(tolerance, side->piece->tolerance);
    return (contact->sides[0].node_count + contact->sides[1].node_count > 0 ? 1 : SIM_RIGID_SHARE) *
           tolerance;
}

double sim_contact_deep(const sim_contact *contact)
{
    double tolerance = sim_contact_tolerance(contact);
    if (!contact->sides[1].piece && !sim_contact_is_joint(contact) &&
        sim_contact_is_on_fabric(contact))
        return tolerance;
    for (const sim_side *side = contact->sides; side < contact->sides + 2; side++)
        if (!sim_side_moves(side) || sim_contact_is_joint(contact) ||
            (side->piece->flex && sim_body_is_shell(side->piece->body)))
            return (sim_contact_is_on_fabric(contact) ? SIM_DEEP / 2.0 : SIM_DEEP) * tolerance;
    return SIM_MOVING_DEPTH / SIM_DEPTH_SHARE *
           fem_min(contact->sides[0].piece->tolerance, contact->sides[1].piece->tolerance);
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

static sim_cached_contact key_of(const sim_contact *contact, int owner)
{
    const sim_piece *other = contact->sides[1 - owner].piece;
    uint64_t world =
        sim_contact_is_joint(contact) ? UINT64_MAX : 0; /* a joint's target, or the floor */
    return (sim_cached_contact){.other = other ? other->id : world, .feature = contact->feature};
}

/* The first entry of the piece's cache that does not come before `key`. */
static size_t lower_bound(const sim_piece *piece, sim_cached_contact key)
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

fem_vec3 sim_contact_last_force(const sim_contact *contact)
{
    int owner = sim_contact_owner(contact);
    const sim_piece *piece = contact->sides[owner].piece;
    sim_cached_contact key = key_of(contact, owner);
    size_t at = lower_bound(piece, key);
    return at < piece->contact_cache.count && compare(&piece->contact_cache.items[at], &key) == 0
               ? fem_scale(piece->contact_cache.items[at].force, owner ? -1 : 1)
               : fem_vec(0, 0, 0);
}

/* The key that all features of one vertex or edge share. */
static uint64_t primary_feature(uint64_t feature)
{
    return feature | INT32_MAX;
}

/* The contacts with each such key, as linked lists that end with the contact count. */
typedef struct {
    fem_map firsts;
    uint32_t *nexts; /* NULL if there is no table */
} feature_table;

/* The contact of the same feature, or else the nearest one that could bear the force. */
static size_t find_match(const sim_cached_contact *cached, fem_vec3 force,
                         const sim_contact *contacts, size_t count, const feature_table *table)
{
    size_t first =
        table->nexts ? FEM_MIN(fem_map_get(&table->firsts, primary_feature(cached->feature)), count)
                     : 0;
    size_t match = first;
    while (match < count && contacts[match].feature != cached->feature)
        match = table->nexts ? table->nexts[match] : match + 1;
    if (match == count && table->nexts &&
        sim_body_is_shell(contacts->sides[sim_contact_owner(contacts)].piece->body)) {
        /* A shell has too many to search: a force stays with its vertex or edge, or is dropped. */
        match = first;
        return match < count && fem_dot(contacts[match].axes.row[0], force) > fem_length(force) / 2
                   ? match
                   : count;
    }
    if (match < count)
        return match;
    double nearest = HUGE_VAL, least = fem_length(force) / 2;
    for (size_t c = 0; c < count; c++) {
        if (sim_contact_is_joint(&contacts[c]) ||
            !(fem_dot(contacts[c].axes.row[0], force) > least))
            continue;
        double distance = fem_distance(contacts[c].point, cached->point) +
                          GAP_WEIGHT * fem_max(contacts[c].gap.x, 0);
        if (distance < nearest) {
            nearest = distance;
            match = c;
        }
    }
    return match;
}

size_t sim_contacts_warm_start(fem_vec3 *forces, double *impact_speed, const sim_contact *contacts,
                               size_t count)
{
    int owner = sim_contact_owner(contacts);
    const sim_piece *piece = contacts->sides[owner].piece;
    sim_cached_contact key = {.other = key_of(contacts, owner).other};
    feature_table table = {0};
    size_t moved = 0;
    if (count > MAX_LINEAR_SEARCH && piece->contact_cache.count > 0)
        table.nexts = FEM_NEW(uint32_t, count);
    for (size_t c = count; table.nexts && c-- > 0;) {
        uint32_t *first = fem_map_at(&table.firsts, primary_feature(contacts[c].feature));
        table.nexts[c] = (uint32_t)FEM_MIN(*first, count);
        *first = (uint32_t)c;
    }
    for (size_t i = lower_bound(piece, key);
         i < piece->contact_cache.count && piece->contact_cache.items[i].other == key.other; i++) {
        const sim_cached_contact *cached = &piece->contact_cache.items[i];
        if ((cached->feature >= SIM_FIRST_JOINT_FEATURE) != (sim_contact_is_joint(contacts)))
            continue;
        *impact_speed = cached->impact_speed;
        fem_vec3 force = fem_scale(cached->force, owner ? -1 : 1);
        size_t match = find_match(cached, force, contacts, count, &table);
        moved += match < count && contacts[match].feature != cached->feature;
        if (match < count)
            forces[match] = fem_add(forces[match], fem_mat_apply(contacts[match].axes, force));
    }
    fem_map_free(&table.firsts);
    fem_free(table.nexts);
    return moved;
}

void sim_contact_cache_add(const sim_contact *contact, fem_vec3 force, fem_vec3 mean_force,
                           double impact_speed)
{
    int owner = sim_contact_owner(contact);
    sim_cached_contact cached = key_of(contact, owner);
    cached.force = fem_scale(force, owner ? -1 : 1);
    cached.mean_force = fem_scale(mean_force, owner ? -1 : 1);
    cached.impact_speed = impact_speed;
    cached.point = contact->point;
    FEM_PUSH(contact->sides[owner].piece->contact_cache, cached);
}

void sim_contact_cache_sort(sim_piece *piece)
{
    if (piece->contact_cache.count > 1)
        fem_sort(piece->contact_cache.items, piece->contact_cache.count, sizeof(sim_cached_contact),
                 compare);
}
