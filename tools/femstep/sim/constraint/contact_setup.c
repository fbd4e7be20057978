/* Makes an island's contact solver: its rows and pairs, their warm start, and the island's scales.
 */
#include "constraint/impact.h"
#include "constraint/row_batches.h"
#include "constraint/rows.h"

#include <string.h>

static void make_responses(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    constraints->responses = FEM_TAKE(
        &constraints->pool, sim_response,
        solver->body_count + 1 + (solver->body_count < SIM_BATCHED_PIECES ? 0 : SIM_MAX_DOMAINS));
    constraints->twists = FEM_TAKE(&constraints->pool, sim_spatial, solver->body_count + 1);
    for (size_t m = 0; m < solver->body_count; m++) {
        const sim_solver_body *solver_body = &solver->bodies[m];
        sim_response *response = &constraints->responses[m + 1];
        response->inverse_mass =
            fem_float4_from(sim_piece_velocity_change(solver_body->piece, fem_vec(1, 1, 1)));
        response->inverse_inertia = fem_float4_mat_from(solver_body->inverse_inertia);
    }
}

static void start_row(sim_island_solver *solver, size_t c)
{
    memset(&solver->constraints->caches[c], 0, sizeof(sim_row_cache));
    memset(&solver->constraints->rows[c], 0, sizeof(sim_row));
    sim_row_set_jacobian(solver, c);
    const sim_contact *contact = &solver->constraints->contacts[c];
    solver->constraints->rows[c].friction = (float)contact->friction;
    solver->constraints->caches[c].gap = contact->gap;
    solver->constraints->caches[c].approach = (float)sim_contact_velocity(contact).x;
}

static void find_pairs(sim_contact_solver *constraints)
{
    const sim_contact *contacts = constraints->contacts;
    FEM_LIST(sim_contact_pair) pairs = {0};
    for (uint32_t first = 0, end = 0; first < constraints->count; first = end) {
        while (end < constraints->count && sim_same_pair(&contacts[first], &contacts[end]))
            end++;
        sim_contact_pair pair = {first, end, .is_joint = sim_contact_is_joint(&contacts[first])};
        for (int s = 0; s < 2; s++) {
            const sim_side *side = &contacts[first].sides[s];
            pair.pieces[s] = sim_side_moves(side) ? side->piece->solver_index : FEM_NONE;
        }
        if (sim_row_is_coupled(&constraints->rows[first]) || pair.is_joint)
            constraints->coupled_count = end;
        FEM_PUSH(pairs, pair);
    }
    constraints->pair_count = pairs.count;
    constraints->pairs = fem_pool_adopt(&constraints->pool, pairs.items);
}

/* What one domain has found. */
typedef struct {
    _Alignas(64) double motion;
    float approach;
    bool driven, turning;
    size_t warm_starts_moved;
} survey;

static void start_pair(sim_island_solver *solver, sim_contact_pair *pair, size_t domain,
                       void *context)
{
    sim_contact_solver *constraints = solver->constraints;
    survey *found = (survey *)context + domain;
    const sim_contact *first = &constraints->contacts[pair->first];
    pair->tolerance = sim_contact_tolerance(first);
    pair->followed = sim_impact_is_followed(solver, first);
    found->warm_starts_moved +=
        sim_contacts_warm_start(constraints->warm_forces + pair->first, &pair->impact_speed, first,
                                pair->end - pair->first);
    found->motion = fem_max(found->motion, fem_length(sim_contact_bulk_velocity(first)));
    found->driven |= sim_side_is_driven(&first->sides[0]) || sim_side_is_driven(&first->sides[1]);
    for (sim_row_cache *cache = constraints->caches + pair->first;
         cache < constraints->caches + pair->end; cache++) {
        cache->pair = (uint32_t)(pair - constraints->pairs);
        found->approach = FEM_MAX(found->approach, -cache->approach);
        found->turning |= cache->turning;
    }
}

static void start_pairs(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    survey surveys[SIM_MAX_DOMAINS] = {0};
    sim_pairs_for_each(solver, start_pair, surveys);
    for (const survey *found = surveys; found < surveys + constraints->dissection.count; found++) {
        solver->stats->warm_starts_moved += found->warm_starts_moved;
        constraints->approach = fem_max(constraints->approach, found->approach);
        constraints->motion = fem_max(constraints->motion, fem_max(found->motion, found->approach));
        constraints->driven |= found->driven;
        constraints->turning |= found->turning;
    }
}

/* What the island's own inertia, loads and stiffness could call for. */
static void measure_island(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    double mass = 0, force = 0, speed = fem_max(SIM_RECOVERY_SPEED, constraints->motion);
    for (size_t m = 0; m < solver->body_count; m++) {
        const sim_piece *piece = solver->bodies[m].piece;
        constraints->heaviest = fem_max(constraints->heaviest, piece->mass);
        mass += piece->mass;
        double load = sim_piece_total_load(piece, solver->settings->gravity);
        force += load;
        constraints->recovery_force +=
            SIM_RECOVERY_FORCE * (load + piece->mass * SIM_RECOVERY_SPEED / SIM_RECOVERY_TIME);
        if (piece->flex)
            force += piece->mass * pow(sim_piece_wave_speed(piece), 2) / piece->gyration_radius;
    }
    constraints->top_speed = speed;
    constraints->max_impulse = mass * speed;
    constraints->max_force = force;
}

void sim_contacts_begin(sim_island_solver *solver, const sim_contact *contacts, size_t count)
{
    sim_contact_solver *constraints = solver->constraints = FEM_NEW(sim_contact_solver, 1);
    constraints->count = count;
    constraints->contacts = contacts;
    constraints->caches = fem_pool_reserve(&constraints->pool, count, sizeof(sim_row_cache));
    if (solver->flexible.count > 0)
        constraints->turns = fem_pool_reserve(&constraints->pool, count, sizeof(sim_row_turns));
    constraints->rows = fem_pool_reserve(&constraints->pool, count, sizeof(sim_row));
    constraints->spins = fem_pool_reserve(&constraints->pool, count, sizeof *constraints->spins);
    constraints->warm_forces = FEM_TAKE(&constraints->pool, fem_vec3, count);
    make_responses(solver);
    sim_rows_for_each(solver, start_row);
    find_pairs(constraints);
    constraints->dissection = sim_dissection_new(solver);
    start_pairs(solver);
    measure_island(solver);
    sim_decoupled_start(solver);
    sim_row_batches_plan(solver);
    sim_solver_charge(solver, SIM_TIME_CONTACT);
}
