/* What the preconditioners are told of pins and contacts. */
#include "constraint/contact_solver.h"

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

static bool feels_contact(const sim_island_solver *solver, size_t c, int s)
{
    const sim_side *side = &solver->constraints->contacts[c].sides[s];
    if (side->node_count == 0)
        return false;
    double turns = side->piece->frequency * solver->stage.length;
    return side->piece->motion_type != SIM_DYNAMIC ||
           solver->constraints->caches[c].mass_ratio > 2 || turns < UNYIELDING;
}

/* Ties are found through `tie_numbers`, which need not be cleared: an entry counts only if the tie
 * it names is of that node. */
FEM_INLINE void add_tie(sim_solver_body *solver_body, uint32_t node, const fem_mat3 *stiffness,
                        double fine, double smooth)
{
    uint32_t *number = &solver_body->piece->flex->work.hessian_index[node];
    if (*number >= solver_body->hessian.count || solver_body->hessian.items[*number].node != node) {
        *number = (uint32_t)solver_body->hessian.count;
        FEM_PUSH(solver_body->hessian, (sim_hessian_block){.node = node});
    }
    sim_hessian_block *tie = &solver_body->hessian.items[*number];
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        tie->fine.row[i] = fem_add_scaled(tie->fine.row[i], fine, stiffness->row[i]);
        tie->smooth.row[i] = fem_add_scaled(tie->smooth.row[i], smooth, stiffness->row[i]);
    }
}

static void tie_pins(sim_solver_body *solver_body)
{
    const sim_flex *flex = solver_body->piece->flex;
    for (size_t p = 0; p < flex->pin_count; p++) {
        const sim_pin *pin = &flex->pins[p];
        fem_mat3 held = fem_mat_add_scaled(fem_mat_identity(), -1, fem_mat_from_float4(&pin->free));
        double stiffness =
            fem_mat_trace(fem_mat_from_float4(&flex->model->diagonal[pin->node])) / 3 +
            flex->work.inertia * flex->model->masses[pin->node];
        add_tie(solver_body, pin->node, &held, PIN_FINE * stiffness, PIN_SMOOTH * stiffness);
    }
}

/* How a contact resists in each direction, beside its normal stiffness. */
static fem_mat3 grip_shape(fem_vec3 normal, bool stuck, double friction)
{
    double across = stuck ? 1 : SLIDING_SHARE * fem_min(friction, 1);
    return fem_mat_add_scaled(fem_mat_diagonal(across), 1 - across, fem_mat_outer(normal, normal));
}

static void tie_node(sim_solver_body *solver_body, uint32_t node, float weight,
                     const fem_mat3 *shape, double stiffness, bool shared)
{
    double share = stiffness * fabsf(weight);
    add_tie(solver_body, node, shape, share * (0.5 + 0.5 * fabsf(weight)),
            shared ? SHARED_SMOOTH * share : share);
}

static void tie_side(const sim_island_solver *solver, size_t c, int s)
{
    const sim_contact *contact = &solver->constraints->contacts[c];
    const sim_row_cache *cache = &solver->constraints->caches[c];
    const sim_side *side = &contact->sides[s], *other = &contact->sides[1 - s];
    fem_mat3 shape = grip_shape(fem_from_float4(cache->to_piece[s].column[0]),
                                cache->hessian_status == SIM_STICKING, contact->friction);
    /* A rigid partner gives way too. */
    double compliance = solver->constraints->rows[c].compliance +
                        (other->node_count ? 0 : cache->inverse_mass[1 - s]);
    double stiffness = side->piece->flex->work.rate / (solver->stage.length * compliance);
    for (size_t i = 0; i < side->node_count; i++)
        tie_node(&solver->bodies[side->piece->solver_index], side->nodes[i], side->weights[i],
                 &shape, stiffness, other->node_count > 0);
}

static void tie_batch(const sim_island_solver *solver, sim_decoupled_batch *batch)
{
    batch->tied[0] = batch->pressing;
    batch->tied[1] = batch->stuck;
    double rate = batch->solver_body->piece->flex->work.rate / solver->stage.length;
    for (uint32_t lanes = batch->pressing; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        const fem_lanes *normal = batch->axes.at[0];
        fem_mat3 shape = grip_shape(fem_vec(normal[0][lane], normal[1][lane], normal[2][lane]),
                                    batch->stuck >> lane & 1, batch->friction[lane]);
        for (int k = 0; k < SIM_DECOUPLED_NODES && batch->weights[lane][k] != 0; k++)
            tie_node(batch->solver_body, batch->nodes[lane][k], batch->weights[lane][k], &shape,
                     rate * batch->mass[lane], batch->folds);
    }
}

void sim_contact_hessian_assemble(sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexes.count; s++) {
        sim_solver_body *solver_body = &solver->bodies[solver->flexes.items[s]];
        solver_body->hessian.count = 0;
        tie_pins(solver_body);
    }
    const sim_contact_solver *constraints = solver->constraints;
    for (size_t c = 0; constraints && c < constraints->decoupled.first; c++) {
        constraints->caches[c].hessian_status = sim_row_status(&constraints->rows[c]);
        for (int s = 0; s < 2 && constraints->caches[c].hessian_status != SIM_SEPARATED; s++)
            if (feels_contact(solver, c, s))
                tie_side(solver, c, s);
    }
    for (size_t b = 0; constraints && b < constraints->decoupled.count; b++)
        tie_batch(solver, &constraints->decoupled.batches[b]);
}

bool sim_contact_hessian_outdated(const sim_island_solver *solver, size_t age, bool overshot)
{
    enum { YOUNG = 10, OLD = 20 }; /* a new preconditioner costs the search its memory */
    const sim_contact_solver *constraints = solver->constraints;
    size_t pushing = 0, changed = 0;
    for (size_t c = 0; c < constraints->decoupled.first && age >= YOUNG; c++) {
        if (!feels_contact(solver, c, 0) && !feels_contact(solver, c, 1))
            continue;
        sim_contact_status grip = sim_row_status(&constraints->rows[c]);
        pushing += grip != SIM_SEPARATED;
        changed += grip != constraints->caches[c].hessian_status;
    }
    for (size_t b = 0; b < constraints->decoupled.count && age >= YOUNG; b++) {
        const sim_decoupled_batch *batch = &constraints->decoupled.batches[b];
        pushing += (size_t)__builtin_popcount(batch->pressing);
        changed += (size_t)__builtin_popcount((batch->pressing ^ batch->tied[0]) |
                                              (batch->stuck ^ batch->tied[1]));
    }
    return changed > 0 && (overshot || age >= OLD || 3 * changed > pushing);
}
