#include "constraint/impact.h"

#include "constraint/rows.h"
#include "constraint/sweeps.h"

#include <string.h>

sim_piece *sim_impact_flex(const sim_contact *contact)
{
    sim_piece *slower = NULL;
    if (sim_contact_is_joint(contact) || contact->sides[0].piece == contact->sides[1].piece)
        return NULL;
    for (const sim_side *side = contact->sides; side < contact->sides + 2; side++)
        if (side->node_count > 0 && (!slower || side->piece->frequency < slower->frequency))
            slower = side->piece;
    return slower;
}

double sim_impact_frequency(const sim_contact *contact)
{
    const sim_piece *piece = sim_impact_flex(contact);
    int own = contact->sides[1].piece == piece;
    const sim_side *side = &contact->sides[own];
    const sim_piece *other = contact->sides[!own].piece;
    const sim_flex_model *model = piece->flex->model;
    if (!other || other->motion_type != SIM_DYNAMIC || model->type->is_fabric)
        return piece->frequency;
    /* A light striker bounces on the nodes under it, and a heavy one slows the lowest mode. */
    double local = sqrt(sim_node_stiffness(model, side->nodes[0].node) /
                        (other->mass + model->masses[side->nodes[0].node]));
    return fem_min(fem_max(piece->frequency, local),
                   piece->frequency * sqrt(piece->mass / other->mass));
}

/* Of the two sides' materials, the softer stores the energy. NULL between rigid bodies. */
static const sim_piece *softer_piece(const sim_contact *contact)
{
    const sim_piece *softer = NULL;
    for (const sim_side *side = contact->sides; side < contact->sides + 2; side++)
        if (side->piece && side->piece->body->asset->materials.count > 0 &&
            (!softer || side->piece->body->asset->materials.table->young <
                            softer->body->asset->materials.table->young))
            softer = side->piece;
    return softer;
}

bool sim_impact_is_stated(const sim_contact *contact)
{
    const sim_piece *softer = softer_piece(contact);
    return contact->has_restitution || (softer && softer->body->asset->materials.impact_loss > 0);
}

/* What a piece gives back in an impact that is short beside a step. A Hertzian impact is a few
 * times slower than the lowest mode, and is damped that much less. A slender piece has modes that
 * are slower than the impact, and they keep its energy (Zener, 1941). */
static double own_restitution(const sim_piece *piece)
{
    const fem_materials *materials = &piece->body->asset->materials;
    double ratio = (materials->mass_damping / materials->frequency +
                    materials->stiffness_damping * materials->frequency) /
                   2;
    double frequency_ratio = 4 * materials->frequency * piece->body->model->gyration_radius /
                             sim_piece_wave_speed(piece);
    return fem_min(exp(-ratio), 1 - materials->impact_loss) * frequency_ratio * frequency_ratio /
           (1 + frequency_ratio * frequency_ratio);
}

double sim_centre_approach(const sim_contact *contact)
{
    return -fem_dot(contact->axes.row[0], sim_contact_bulk_velocity(contact));
}

bool sim_impact_is_followed(const sim_island_solver *solver, const sim_contact *contact)
{
    const sim_piece *flex = sim_impact_flex(contact);
    return flex && (flex->state.step_limit > 0 ||
                    sim_impact_frequency(contact) * solver->step < SIM_RESOLVED_PHASE);
}

/* The normal velocity of a row's frames at the end of the step. */
static double frame_velocity(const sim_contact_solver *constraints, size_t c)
{
    return constraints->caches[c].rigid[0] +
           sim_row_response(&constraints->rows[c], constraints->responses)[0];
}

/* How much a row has to do with its pair's impact [N s]. */
static double weight_of(const sim_island_solver *solver, size_t c)
{
    const sim_contact_solver *constraints = solver->constraints;
    return fem_max(constraints->rows[c].impulse[0], constraints->warm_forces[c].x * solver->step);
}

/* Sets the normal velocity of a pair's frames at its centre of pressure, at the start of the step
 * and at its end. Returns false if it bears no load. */
static bool pair_velocities(const sim_island_solver *solver, const sim_contact_pair *pair,
                            double velocities[2])
{
    const sim_contact_solver *constraints = solver->constraints;
    double total = velocities[0] = velocities[1] = 0;
    for (size_t c = pair->first; c < pair->end; c++) {
        double weight = weight_of(solver, c);
        if (!(weight > 0))
            continue;
        const sim_contact *contact = &constraints->contacts[c];
        fem_vec3 frames = {0};
        for (int s = 0; s < 2; s++)
            if (constraints->rows[c].bodies[s])
                frames = fem_add_scaled(
                    frames, s ? -1 : 1,
                    sim_frame_velocity(&contact->sides[s].piece->state, contact->sides[s].arm));
        total += weight;
        velocities[0] +=
            weight * (contact->kinematic_velocity.x + fem_dot(contact->axes.row[0], frames));
        velocities[1] += weight * frame_velocity(constraints, c);
    }
    for (int i = 0; i < 2 && total > 0; i++)
        velocities[i] /= total;
    return total > 0;
}

/* The embedded estimate: by how much each piece's velocity differs from what the first stage's
 * normal forces would have given, had they lasted for the whole step. */
static const fem_float4 *velocity_errors(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    fem_float4 *errors = FEM_TAKE(&constraints->pool, fem_float4, solver->body_count + 1);
    float extension = (float)(solver->step / (solver->step - solver->elapsed));
    for (size_t c = 0; c < constraints->coupled_count && !solver->first; c++) {
        const sim_row *row = &constraints->rows[c];
        fem_float4 change = row->impulse - extension * constraints->caches[c].last;
        change = sim_row_to_world(row, row->limit > 0 ? change : (fem_float4){change[0]});
        for (int s = 0; s < 2; s++)
            errors[row->bodies[s]] +=
                constraints->responses[row->bodies[s]].inverse_mass * (s ? -change : change);
    }
    return errors;
}

void sim_impacts_measure(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    const fem_float4 *errors = NULL;
    for (size_t p = 0; p < constraints->pair_count; p++) {
        sim_contact_pair *pair = &constraints->pairs[p];
        const sim_contact *contact = &constraints->contacts[pair->first];
        double velocities[2];
        if (!sim_row_is_coupled(&constraints->rows[pair->first]) || !pair->followed ||
            !pair_velocities(solver, pair, velocities)) {
            pair->impact_speed = 0;
            continue;
        }
        if (-velocities[0] > fem_max(pair->impact_speed, SIM_IMPACT_SPEED))
            pair->impact_speed = -velocities[0];
        if (pair->impact_speed == 0)
            continue;
        errors = errors ? errors : velocity_errors(solver);
        sim_piece *flex = sim_impact_flex(contact);
        for (int s = 0; s < 2 && !solver->bodies[flex->solver_index].first_order; s++) {
            fem_float4 error = errors[constraints->rows[pair->first].bodies[s]];
            flex->impact_error =
                fem_max(flex->impact_error,
                        fem_length(fem_from_float4(error)) /
                            (SIM_STEP_ERROR * fem_max(pair->impact_speed, SIM_IMPACT_SPEED)));
        }
    }
}

/* The flexes respond no further, so their compliance leaves the row. Its residual stays. */
static void remove_flex_compliance(sim_contact_solver *constraints, size_t c)
{
    sim_row *row = &constraints->rows[c];
    sim_row_cache *cache = &constraints->caches[c];
    row->free += row->compliance * (row->impulse - row->multiplier);
    row->multiplier = row->impulse;
    row->compliance = FEM_MAX(row->compliance - cache->flex_compliance, 0);
    cache->flex_compliance = 0;
    sim_row_set_masses(row, cache);
}

/* Newton's law for each row of a pair that was not followed, on the speed with which its gap
 * closed. */
static bool rebound_rows(sim_island_solver *solver, const sim_contact_pair *pair)
{
    sim_contact_solver *constraints = solver->constraints;
    bool any = false;
    for (size_t c = pair->first; c < pair->end; c++) {
        const sim_contact *contact = &constraints->contacts[c];
        const sim_row_cache *cache = &constraints->caches[c];
        sim_row *row = &constraints->rows[c];
        double approach = -cache->approach, restitution = contact->restitution;
        if (approach < SIM_IMPACT_SPEED || !(row->impulse[0] > 0) || contact->stiffness > 0)
            continue;
        if (!contact->has_restitution && softer_piece(contact))
            restitution = own_restitution(softer_piece(contact)) * (1 - cache->resolved);
        if (!(restitution > 0))
            continue;
        double gained = (cache->approach - cache->rigid[0]) / solver->step;
        double speed =
            sqrt(fem_max(approach * approach + 2 * gained * fem_max(contact->gap.x, 0), 0));
        remove_flex_compliance(constraints, c);
        row->free[0] = cache->rigid[0] - (float)(restitution * speed);
        any = true;
    }
    return any;
}

/* The energy in the vibration of a pair's flexes, over the mass of its lighter side [J/kg]. */
static double vibration_energy(const sim_contact *contact)
{
    double energy = 0, mass = HUGE_VAL;
    for (const sim_side *side = contact->sides; side < contact->sides + 2; side++) {
        if (sim_side_is_dynamic(side))
            mass = fem_min(mass, side->piece->mass);
        if (side->piece && side->node_count > 0)
            energy += side->piece->state.strain_energy + sim_flex_kinetic_energy(side->piece->flex);
    }
    return energy / mass;
}

/* A followed impact ends when its sides no longer gain speed apart. Returns the change of that
 * speed which a stated restitution then calls for: the user's is met, and a material's is a
 * limit. */
static double end_impact(const sim_island_solver *solver, sim_contact_pair *pair)
{
    const sim_contact *contact = &solver->constraints->contacts[pair->first];
    double velocities[2], speed = pair->impact_speed, later = 0;
    if (speed == 0 || !pair_velocities(solver, pair, velocities))
        return 0;
    for (size_t c = pair->first; c < pair->end; c++)
        later += fem_max(
            solver->constraints->rows[c].impulse[0] - solver->constraints->caches[c].spent[0], 0);
    if (velocities[1] < -SIM_STEP_ERROR * speed || (later > 0 && velocities[1] > velocities[0]))
        return 0;
    pair->impact_speed = 0;
    /* No rebound is much faster than its impact, so something else has parted them. */
    if (velocities[1] > (1 + 2 * SIM_REJECTED_ERROR * SIM_STEP_ERROR) * speed)
        return 0;
    if (!contact->has_restitution)
        return sim_impact_is_stated(contact)
                   ? fem_min((1 - softer_piece(contact)->body->asset->materials.impact_loss) *
                                     speed -
                                 velocities[1],
                             0)
                   : 0;
    double left = sqrt(fem_max(speed * speed - 2 * vibration_energy(contact), 0));
    return fem_min(contact->restitution * speed, fem_max(left, velocities[1])) - velocities[1];
}

/* The impulses and responses from before a rebound. */
typedef struct {
    fem_float4 *impulses;
    sim_response *responses;
} solution;

static solution save_solution(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    solution old = {FEM_TAKE(&constraints->pool, fem_float4, constraints->coupled_count),
                    FEM_TAKE(&constraints->pool, sim_response, solver->body_count + 1)};
    memcpy(old.responses, constraints->responses, (solver->body_count + 1) * sizeof(sim_response));
    for (size_t c = 0; c < constraints->coupled_count; c++)
        old.impulses[c] = constraints->rows[c].impulse;
    return old;
}

/* The work of the impulses on the frames is w[0] + w[1] s + w[2] s^2, at the share s of the way
 * from the old solution to the present one. Unless the rebound `may_work`, goes back until that is
 * not above 0: Newton's law can make energy where there is friction. */
static void limit_work(sim_island_solver *solver, solution old, bool may_work)
{
    sim_contact_solver *constraints = solver->constraints;
    double w[3] = {0};
    for (size_t c = 0; c < constraints->coupled_count; c++) {
        const sim_row *row = &constraints->rows[c];
        fem_float4 before = 0.5F * sim_row_response(row, old.responses),
                   gained = 0.5F * sim_row_response(row, constraints->responses) - before,
                   added = row->impulse - old.impulses[c];
        before += constraints->caches[c].rigid;
        w[0] += fem_float4_sum(old.impulses[c] * before);
        w[1] += fem_float4_sum(old.impulses[c] * gained + added * before);
        w[2] += fem_float4_sum(added * gained);
    }
    double spare = fem_max(-w[0], 0);
    constraints->work += may_work * fem_max(w[1] + w[2], 0);
    if (may_work || !(w[1] + w[2] > spare && w[2] > 0))
        return;
    float back = (float)(1 - (sqrt(w[1] * w[1] + 4 * w[2] * spare) - w[1]) / (2 * w[2]));
    for (size_t c = 0; c < constraints->coupled_count; c++)
        constraints->rows[c].impulse += back * (old.impulses[c] - constraints->rows[c].impulse);
    for (size_t m = 1; m <= solver->body_count; m++)
        constraints->responses[m].now.both +=
            back * (old.responses[m].now.both - constraints->responses[m].now.both);
}

static bool rebound_short_impacts(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    bool any = false;
    for (size_t p = 0; p < constraints->pair_count; p++) {
        const sim_contact_pair *pair = &constraints->pairs[p];
        const sim_row *row = &constraints->rows[pair->first];
        if (row->bodies[0] != row->bodies[1] &&
            !sim_contact_is_joint(&constraints->contacts[pair->first]) && !pair->followed)
            any |= rebound_rows(solver, pair);
    }
    if (!any)
        return false;
    solution old = save_solution(solver);
    sim_sweep_coupled(solver, false);
    limit_work(solver, old, false);
    return true;
}

/* Every row that bears load keeps its velocity, but for its pair's change, so that a body which
 * rests on something is backed by it. A preload, which is taken off again, lets the rows pull. */
static bool rebound_followed_impacts(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    double *changes = FEM_TAKE(&constraints->pool, double, constraints->pair_count), largest = 0;
    bool quickens = false;
    for (size_t p = 0; p < constraints->pair_count; p++) {
        changes[p] = end_impact(solver, &constraints->pairs[p]);
        largest = fem_max(largest, fabs(changes[p]));
        quickens |= changes[p] > 0;
    }
    if (largest == 0)
        return false;
    solution old = save_solution(solver);
    float *preloads = FEM_TAKE(&constraints->pool, float, constraints->coupled_count);
    for (size_t c = 0; c < constraints->coupled_count; c++) {
        sim_row *row = &constraints->rows[c];
        if (row->bodies[0] == row->bodies[1] || row->limit > 0 || !(weight_of(solver, c) > 0))
            continue;
        preloads[c] = (float)(2 * constraints->heaviest * largest);
        row->impulse[0] += preloads[c];
        row->max_normal += preloads[c];
        remove_flex_compliance(constraints, c);
        row->free = -sim_row_response(row, constraints->responses);
        row->free[0] -= (float)changes[constraints->caches[c].pair];
    }
    sim_sweep_coupled(solver, false);
    for (size_t c = 0; c < constraints->coupled_count; c++)
        constraints->rows[c].impulse[0] -= preloads[c];
    limit_work(solver, old, quickens);
    return true;
}

bool sim_impacts_rebound(sim_island_solver *solver)
{
    bool any = rebound_short_impacts(solver);
    return rebound_followed_impacts(solver) || any;
}
