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
static void add_tie(fem_mover *mover, uint32_t node, fem_mat3 stiffness, double fine, double smooth)
{
    uint32_t *number = &mover->piece->solid->inverse.tie_numbers[node];
    if (*number >= mover->ties.count || mover->ties.items[*number].node != node) {
        *number = (uint32_t)mover->ties.count;
        FEM_PUSH(mover->ties, (fem_tie){.node = node});
    }
    fem_tie *tie = &mover->ties.items[*number];
    tie->fine = fem_mat_add_scaled(tie->fine, fine, stiffness);
    tie->smooth = fem_mat_add_scaled(tie->smooth, smooth, stiffness);
}

static void tie_pins(fem_mover *mover)
{
    const fem_solid *solid = mover->piece->solid;
    for (size_t p = 0; p < solid->pin_count; p++) {
        const fem_pin *pin = &solid->pins[p];
        fem_mat3 held = fem_mat_add_scaled(fem_mat_identity(), -1, fem_mat_from_quads(&pin->free));
        double stiffness =
            fem_mat_trace(fem_mat_from_quads(&solid->elements.diagonal[pin->node])) / 3 +
            solid->inertia * solid->masses[pin->node];
        add_tie(mover, pin->node, held, PIN_FINE * stiffness, PIN_SMOOTH * stiffness);
    }
}

static void tie_side(const fem_island *island, size_t c, int s)
{
    const fem_contact *contact = &island->coupling->contacts[c];
    const fem_link *link = &island->coupling->links[c];
    const fem_side *side = &contact->sides[s], *other = &contact->sides[1 - s];
    fem_vec3 normal = fem_from_quad(link->to_piece[s].column[0]);
    double across = link->tied == FEM_STUCK ? 1 : SLIDING_SHARE * fem_min(contact->friction, 1);
    fem_mat3 shape =
        fem_mat_add_scaled(fem_mat_diagonal(across), 1 - across, fem_mat_outer(normal, normal));
    /* A rigid partner gives way too. */
    double compliance =
        island->coupling->rows[c].compliance + (other->node_count ? 0 : link->mobility[1 - s]);
    double stiffness = side->piece->solid->rate / (island->stage.length * compliance);
    for (size_t i = 0; i < side->node_count; i++) {
        double share = stiffness * fabsf(side->weights[i]);
        add_tie(&island->movers[side->piece->slot], side->nodes[i], shape,
                share * (0.5 + 0.5 * fabsf(side->weights[i])),
                other->node_count ? SHARED_SMOOTH * share : share);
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
    for (size_t c = 0; coupling && c < coupling->count; c++) {
        coupling->links[c].tied = fem_row_grip(&coupling->rows[c]);
        for (int s = 0; s < 2 && coupling->links[c].tied != FEM_APART; s++)
            if (feels_contact(island, c, s))
                tie_side(island, c, s);
    }
}

bool fem_ties_outdated(const fem_island *island, size_t age, bool overshot)
{
    enum { YOUNG = 10, OLD = 20 }; /* a new preconditioner costs the search its memory */
    const fem_coupling *coupling = island->coupling;
    size_t pushing = 0, changed = 0;
    for (size_t c = 0; c < coupling->count && age >= YOUNG; c++) {

        if (!feels_contact(island, c, 0) && !feels_contact(island, c, 1))
            continue;
        fem_grip grip = fem_row_grip(&coupling->rows[c]);
        pushing += grip != FEM_APART;
        changed += grip != coupling->links[c].tied;
    }
    return changed > 0 && (overshot || age >= OLD || 3 * changed > pushing);
}
