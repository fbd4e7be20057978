/* The stiffness that pins and contacts add to the preconditioners' diagonal blocks. */
#include "constraint/rows.h"

/* Pins are enforced by projection. The preconditioner models one as a spring of PIN_COARSE times
 * its node's stiffness in the coarse matrix, and PIN_FINE times that in the smoother. */
static const double PIN_COARSE = 2, PIN_FINE = 1e3;

/* The coarse stiffness of a contact between two flexes is scaled by this, as it does not resist
 * their common motion. */
static const double SHARED_COARSE = 0.2;

/* A dynamic piece with frequency * stage length above this [rad] is far stiffer than its contacts,
 * which are left out unless they carry more than its own weight, or a press may pinch it. */
static const double RIGID_PHASE = 30;

static bool feels_contact(const sim_island_solver *solver, size_t c, int s)
{
    const sim_side *side = &solver->constraints->contacts[c].sides[s];
    if (side->node_count == 0)
        return false;
    double phase = side->piece->frequency * solver->stage.length;
    const sim_contact_solver *constraints = solver->constraints;
    double carried = constraints->pairs[constraints->caches[c].pair].carried;
    return side->piece->motion_type != SIM_DYNAMIC || carried > 2 * side->piece->mass ||
           phase < RIGID_PHASE || constraints->driven;
}

/* A cautious solve takes a contact that comes and goes as being there. */
static sim_contact_status status_for_hessian(const sim_island_solver *solver, size_t c)
{
    sim_contact_status status = sim_row_status(&solver->constraints->rows[c]);
    return solver->cautious ? FEM_MAX(status, solver->constraints->caches[c].stiffest_status)
                            : status;
}

FEM_INLINE void add_block(sim_solver_body *solver_body, uint32_t node, const fem_mat3 *stiffness,
                          double fine, double coarse)
{
    sim_hessian_blocks *hessian = &solver_body->hessian;
    sim_hessian_block *block = sim_hessian_block_of(hessian, solver_body->flex, node);
    if (!block) {
        solver_body->flex->work.hessian_index[node] = (uint32_t)hessian->count;
        FEM_PUSH(*hessian, (sim_hessian_block){.node = node});
        block = &hessian->items[hessian->count - 1];
    }
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        block->fine.row[i] = fem_add_scaled(block->fine.row[i], fine, stiffness->row[i]);
        block->coarse.row[i] = fem_add_scaled(block->coarse.row[i], coarse, stiffness->row[i]);
    }
}

static void add_pins(sim_solver_body *solver_body)
{
    const sim_flex *flex = solver_body->flex;
    for (size_t p = 0; p < flex->pin_count; p++) {
        const sim_pin *pin = &flex->pins[p];
        fem_mat3 held = sim_pin_fixed(pin);
        double stiffness =
            fem_mat_trace(fem_mat_from_float4(&flex->model->diagonal[pin->node])) / 3 +
            sim_inertia_term(flex, pin->node);
        add_block(solver_body, pin->node, &held, PIN_FINE * stiffness, PIN_COARSE * stiffness);
    }
    /* Only the preconditioner of quadratic tets reads the ties itself. */
    const fem_mat3 all = fem_mat_identity();
    for (size_t t = 0; t < flex->tie_count && !flex->model->edges; t++)
        add_block(solver_body, flex->ties[t].at.nodes[0], &all, flex->ties[t].stiffness,
                  flex->ties[t].stiffness);
}

/* A contact's stiffness matrix, divided by its normal stiffness. A sliding contact gets the secant
 * stiffness of its friction, which is exact across the slip and an upper bound along it. */
static fem_mat3 unit_stiffness(fem_vec3 normal, double across)
{
    return fem_mat_add_scaled(fem_mat_diagonal(across), 1 - across, fem_mat_outer(normal, normal));
}

static void add_node(sim_solver_body *solver_body, uint32_t node, float weight,
                     const fem_mat3 *shape, double stiffness, bool shared)
{
    double share = stiffness * fabsf(weight);
    add_block(solver_body, node, shape, share * (0.5 + 0.5 * fabsf(weight)),
              shared ? SHARED_COARSE * share : share);
}

static void add_side(sim_island_solver *solver, size_t c, int s)
{
    const sim_contact *contact = &solver->constraints->contacts[c];
    const sim_row_cache *cache = &solver->constraints->caches[c];
    const sim_side *side = &contact->sides[s], *other = &contact->sides[1 - s];
    const sim_row *row = &solver->constraints->rows[c];
    fem_float4 slip = sim_row_residual(row, solver->constraints->responses);
    double held = row->compliance * hypotf(row->impulse[1], row->impulse[2]);
    fem_mat3 shape = unit_stiffness(
        fem_from_float4(solver->constraints->turns[c].to_piece[s].column[0]),
        cache->hessian_status == SIM_STICKING ? 1
                                              : held / (held + hypotf(slip[1], slip[2]) + 1e-30));
    /* A rigid partner adds its inverse mass to the compliance, unless a press may be behind it. Too
     * stiff a spring would hide an error from the residual. */
    bool backed = solver->constraints->driven && !sim_contact_is_joint(contact);
    double compliance =
        row->compliance + (other->node_count || backed ? 0 : cache->inverse_mass[1 - s]);
    double stiffness = side->piece->flex->work.rate / (solver->stage.length * compliance);
    for (size_t i = 0; i < side->node_count; i++)
        add_node(&solver->bodies[side->piece->solver_index], side->nodes[i].node,
                 side->nodes[i].weight, &shape, stiffness, other->node_count > 0);
}

static void add_batch(const sim_island_solver *solver, sim_decoupled_batch *batch)
{
    batch->hessian_status[0] = batch->active;
    batch->hessian_status[1] = batch->sticking;
    double rate = batch->solver_body->flex->work.rate / solver->stage.length;
    for (uint32_t lanes = batch->active; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        const fem_lanes *normal = batch->axes.at[0];
        fem_mat3 shape = unit_stiffness(fem_vec(normal[0][lane], normal[1][lane], normal[2][lane]),
                                        batch->friction_scale[lane]);
        for (int k = 0; k < SIM_DECOUPLED_NODES && batch->weights[lane][k] != 0; k++)
            add_node(batch->solver_body, batch->nodes[lane][k], batch->weights[lane][k], &shape,
                     rate * batch->mass[lane], batch->is_self);
    }
}

static void add_pair(sim_island_solver *solver, sim_contact_pair *pair, size_t domain,
                     void *context)
{
    (void)domain, (void)context;
    sim_contact_solver *constraints = solver->constraints;
    for (size_t c = pair->first; c < FEM_MIN(pair->end, constraints->decoupled.first); c++) {
        constraints->caches[c].hessian_status = status_for_hessian(solver, c);
        for (int s = 0; s < 2 && constraints->caches[c].hessian_status != SIM_SEPARATED; s++)
            if (feels_contact(solver, c, s))
                add_side(solver, c, s);
    }
}

void sim_contact_hessian_assemble(sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_solver_body *solver_body = solver->flexible.items[s];
        solver_body->hessian.count = 0;
        add_pins(solver_body);
        for (size_t i = 0; i < solver_body->stiffening.count; i++) {
            const sim_hessian_block *block = &solver_body->stiffening.items[i];
            add_block(solver_body, block->node, &block->fine, 1, 0);
            add_block(solver_body, block->node, &block->coarse, 0, 1);
        }
    }
    sim_contact_solver *constraints = solver->constraints;
    if (constraints)
        sim_pairs_for_each(solver, add_pair, NULL);
    for (size_t b = 0; constraints && b < constraints->decoupled.count; b++)
        add_batch(solver, &constraints->decoupled.batches[b]);
}

bool sim_contact_hessian_outdated(const sim_island_solver *solver, size_t age, bool overshot)
{
    enum { YOUNG = 10, OLD = 20 }; /* an update discards the L-BFGS history */
    const sim_contact_solver *constraints = solver->constraints;
    size_t active = 0, changed = 0;
    for (size_t c = 0; c < constraints->decoupled.first && age >= YOUNG; c++) {
        if (!feels_contact(solver, c, 0) && !feels_contact(solver, c, 1))
            continue;
        sim_contact_status status = status_for_hessian(solver, c);
        active += status != SIM_SEPARATED;
        changed += status != constraints->caches[c].hessian_status;
    }
    for (size_t b = 0; b < constraints->decoupled.count && age >= YOUNG; b++) {
        const sim_decoupled_batch *batch = &constraints->decoupled.batches[b];
        active += (size_t)__builtin_popcount(batch->active);
        changed += (size_t)__builtin_popcount((batch->active ^ batch->hessian_status[0]) |
                                              (batch->sticking ^ batch->hessian_status[1]));
    }
    return changed > 0 && (overshot || age >= OLD || 3 * changed > active);
}
