/* What the preconditioners are told of pins and contacts. */
#include "contact/coupling.h"

/* A pin is exact. In the coarse matrix it is a spring of this many times its node's stiffness, and
 * in the smoother, where only a node with free axes feels it, of this many. */
static const double PIN_SMOOTH = 2, PIN_FINE = 1e3;

/* A sliding contact resists tangential motion this much, beside its normal stiffness. */
static const double SLIDING_SHARE = 0.05;

/* Between two solids, a contact does not resist the smooth motion that both make together. */
static const double SHARED_SMOOTH = 0.2;

/* A floating piece whose slowest vibration turns through more than this in a stage [rad] is far
 * stiffer than any contact on it can be, unless it carries a burden. */
static const double UNYIELDING = 30;

static bool feels_contact(const fem_island *island, size_t c, int s)
{
    const fem_side *side = &island->coupling->contacts[c].sides[s];
    if (side->node_count == 0)
        return false;
    double turns = side->piece->frequency * island->stage.length;
    return side->piece->freedom != FEM_FLOATING || island->coupling->links[c].burden > 2 ||
           turns < UNYIELDING;
}

/* Ties are found through `tie_numbers`, which need not be cleared: an entry counts only if the tie
 * it names is of that node. */
FEM_INLINE void add_tie(fem_mover *mover, uint32_t node, const fem_mat3 *stiffness, double fine,
                        double smooth)
{
    uint32_t *number = &mover->piece->solid->inverse.tie_numbers[node];
    if (*number >= mover->ties.count || mover->ties.items[*number].node != node) {
        *number = (uint32_t)mover->ties.count;
        FEM_PUSH(mover->ties, (fem_tie){.node = node});
    }
    fem_tie *tie = &mover->ties.items[*number];
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        tie->fine.row[i] = fem_add_scaled(tie->fine.row[i], fine, stiffness->row[i]);
        tie->smooth.row[i] = fem_add_scaled(tie->smooth.row[i], smooth, stiffness->row[i]);
    }
}

static void tie_pins(fem_mover *mover)
{
    const fem_solid *solid = mover->piece->solid;
    for (size_t p = 0; p < solid->pin_count; p++) {
        const fem_pin *pin = &solid->pins[p];
        fem_mat3 held = fem_mat_add_scaled(fem_mat_identity(), -1, fem_mat_from_float4(&pin->free));
        double stiffness =
            fem_mat_trace(fem_mat_from_float4(&solid->elements.diagonal[pin->node])) / 3 +
            solid->inertia * solid->masses[pin->node];
        add_tie(mover, pin->node, &held, PIN_FINE * stiffness, PIN_SMOOTH * stiffness);
    }
}

/* How a contact resists in each direction, beside its normal stiffness. */
static fem_mat3 grip_shape(fem_vec3 normal, bool stuck, double friction)
{
    double across = stuck ? 1 : SLIDING_SHARE * fem_min(friction, 1);
    return fem_mat_add_scaled(fem_mat_diagonal(across), 1 - across, fem_mat_outer(normal, normal));
}

static void tie_node(fem_mover *mover, uint32_t node, float weight, const fem_mat3 *shape,
                     double stiffness, bool shared)
{
    double share = stiffness * fabsf(weight);
    add_tie(mover, node, shape, share * (0.5 + 0.5 * fabsf(weight)),
            shared ? SHARED_SMOOTH * share : share);
}

static void tie_side(const fem_island *island, size_t c, int s)
{
    const fem_contact *contact = &island->coupling->contacts[c];
    const fem_link *link = &island->coupling->links[c];
    const fem_side *side = &contact->sides[s], *other = &contact->sides[1 - s];
    fem_mat3 shape = grip_shape(fem_from_float4(link->to_piece[s].column[0]),
                                link->tied == FEM_STUCK, contact->friction);
    /* A rigid partner gives way too. */
    double compliance =
        island->coupling->rows[c].compliance + (other->node_count ? 0 : link->mobility[1 - s]);
    double stiffness = side->piece->solid->rate / (island->stage.length * compliance);
    for (size_t i = 0; i < side->node_count; i++)
        tie_node(&island->movers[side->piece->slot], side->nodes[i], side->weights[i], &shape,
                 stiffness, other->node_count > 0);
}

static void tie_batch(const fem_island *island, fem_lone_batch *batch)
{
    batch->tied[0] = batch->pressing;
    batch->tied[1] = batch->stuck;
    double rate = batch->mover->piece->solid->rate / island->stage.length;
    for (uint32_t lanes = batch->pressing; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        const fem_lanes *normal = batch->axes.at[0];
        fem_mat3 shape = grip_shape(fem_vec(normal[0][lane], normal[1][lane], normal[2][lane]),
                                    batch->stuck >> lane & 1, batch->friction[lane]);
        for (int k = 0; k < FEM_LONE_NODES && batch->weights[lane][k] != 0; k++)
            tie_node(batch->mover, batch->nodes[lane][k], batch->weights[lane][k], &shape,
                     rate * batch->mass[lane], batch->folds);
    }
}

void fem_ties_collect(fem_island *island)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        fem_mover *mover = &island->movers[island->solids.items[s]];
        mover->ties.count = 0;
        tie_pins(mover);
    }
    const fem_coupling *coupling = island->coupling;
    for (size_t c = 0; coupling && c < coupling->lone.first; c++) {
        coupling->links[c].tied = fem_row_grip(&coupling->rows[c]);
        for (int s = 0; s < 2 && coupling->links[c].tied != FEM_APART; s++)
            if (feels_contact(island, c, s))
                tie_side(island, c, s);
    }
    for (size_t b = 0; coupling && b < coupling->lone.count; b++)
        tie_batch(island, &coupling->lone.batches[b]);
}

bool fem_ties_outdated(const fem_island *island, size_t age, bool overshot)
{
    enum { YOUNG = 10, OLD = 20 }; /* a new preconditioner costs the search its memory */
    const fem_coupling *coupling = island->coupling;
    size_t pushing = 0, changed = 0;
    for (size_t c = 0; c < coupling->lone.first && age >= YOUNG; c++) {
        if (!feels_contact(island, c, 0) && !feels_contact(island, c, 1))
            continue;
        fem_grip grip = fem_row_grip(&coupling->rows[c]);
        pushing += grip != FEM_APART;
        changed += grip != coupling->links[c].tied;
    }
    for (size_t b = 0; b < coupling->lone.count && age >= YOUNG; b++) {
        const fem_lone_batch *batch = &coupling->lone.batches[b];
        pushing += (size_t)__builtin_popcount(batch->pressing);
        changed += (size_t)__builtin_popcount((batch->pressing ^ batch->tied[0]) |
                                              (batch->stuck ^ batch->tied[1]));
    }
    return changed > 0 && (overshot || age >= OLD || 3 * changed > pushing);
}
