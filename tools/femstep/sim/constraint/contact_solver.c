#include "constraint/contact_solver.h"

#include "constraint/impact.h"
#include "constraint/row_batches.h"
#include "constraint/rows.h"
#include "constraint/sweeps.h"

#include <string.h>

/* Of the multipliers in one solve. Motion carries them on to the next, so the later updates are
 * only for contacts that would be nearly deep, or whose depth prescribes a force. */
enum { USUAL_UPDATES = 2, MAX_UPDATES = 5 };

/* What one domain has found. */
typedef struct {
    _Alignas(64) float approach; /* the fastest, with the gap's term [m/s] */
    bool held;                   /* by something that does not move */
} survey;

static void clear_forces(sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_flex *flex = sim_solver_flex(solver, s);
        memset(flex->work.contact_forces, 0,
               flex->model->node_count * sizeof *flex->work.contact_forces);
    }
}

static void push_flexes(sim_island_solver *solver, sim_contact_pair *pair, size_t domain,
                        void *context)
{
    (void)domain;
    sim_contact_solver *constraints = solver->constraints;
    float per_time = *(const float *)context;
    for (size_t c = pair->first; c < FEM_MIN(pair->end, constraints->decoupled.first); c++) {
        const sim_side *sides = constraints->contacts[c].sides;
        if (constraints->rows[c].impulse[0] > 0)
            constraints->caches[c].stiffest_status = FEM_MAX(constraints->caches[c].stiffest_status,
                                                             sim_row_status(&constraints->rows[c]));
        fem_float4 force = per_time * (constraints->rows[c].impulse - constraints->caches[c].spent);
        if (fem_float4_sum(force * force) == 0)
            continue;
        for (int s = 0; s < 2; s++) {
            const sim_side *side = &sides[s];
            if (side->node_count == 0)
                continue;
            solver->bodies[pair->pieces[s]].pushed |= pair->pieces[0] != pair->pieces[1];
            fem_float4 local = fem_float4_apply(&constraints->turns[c].to_piece[s], force),
                       *sums = side->piece->flex->work.contact_forces;
            for (size_t i = 0; i < side->node_count; i++)
                sums[side->nodes[i].node] += side->nodes[i].weight * local;
        }
    }
}

static void apply_to_flexes(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    float per_time = (float)(1 / solver->stage.length);
    clear_forces(solver);
    if (solver->flexible.count > 0)
        sim_pairs_for_each(solver, push_flexes, &per_time);
    FEM_DISPATCH(sim_decoupled_solve)(&constraints->decoupled, per_time);
    sim_solver_charge(solver, SIM_TIME_CONTACT);
}

void sim_contacts_read(sim_island_solver *solver)
{
    sim_rows_for_range(solver, 0, solver->constraints->decoupled.first, sim_row_read_flexes);
}

void sim_contacts_resolve(sim_island_solver *solver)
{
    sim_sweep_flexes(solver);
    apply_to_flexes(solver);
}

void sim_contacts_solve(sim_island_solver *solver)
{
    if (!solver->constraints)
        return;
    sim_contacts_read(solver);
    sim_contacts_resolve(solver);
}

/* Adds what an impulse of a row gives to one side. */
static void add_wrench(sim_spatial *sum, const sim_row *row, int s, fem_float4 impulse)
{
    fem_vec3 force = fem_from_float4(sim_row_to_world(row, s ? -impulse : impulse));
    sum->linear = fem_add(sum->linear, force);
    sum->angular = fem_add(sum->angular, fem_cross(fem_from_float4(row->arms[s]), force));
}

/* Adds that multiple of a row's last impulse to what has been applied to its pieces. */
static void carry_impulse(sim_island_solver *solver, size_t c, float share)
{
    const sim_row *row = &solver->constraints->rows[c];
    for (int s = 0; s < 2; s++)
        if (row->bodies[s])
            add_wrench(&solver->bodies[row->bodies[s] - 1].applied, row, s,
                       share * solver->constraints->caches[c].last);
}

/* A row's impulse is the whole since the start of the step, but the earlier part of it has acted
 * along the earlier Jacobian. */
static void turn_pair(sim_island_solver *solver, sim_contact_pair *pair, size_t domain,
                      void *context)
{
    (void)domain, (void)context;
    for (size_t c = pair->first; c < pair->end; c++)
        if (solver->constraints->caches[c].turning) {
            carry_impulse(solver, c, 1);
            sim_row_set_jacobian(solver, c);
            carry_impulse(solver, c, -1);
        }
}

/* Also finds the fastest approach, with the gaps' terms. */
static void apply_warm_start(sim_island_solver *solver, sim_contact_pair *pair, size_t domain,
                             void *context)
{
    sim_contact_solver *constraints = solver->constraints;
    survey *found = (survey *)context + domain;
    for (size_t c = pair->first; c < pair->end; c++) {
        sim_row_apply(&constraints->rows[c], constraints->responses, constraints->rows[c].impulse);
        found->approach = FEM_MAX(
            found->approach, -(constraints->caches[c].approach + constraints->caches[c].bias[0]));
    }
}

void sim_contacts_begin_stage(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    for (size_t m = 0; m < solver->body_count; m++) {
        solver->bodies[m].impulse = (sim_spatial){0};
        solver->bodies[m].pushed = false;
        constraints->responses[m + 1].now = (sim_twist){0};
    }
    constraints->balanced = true;
    if (!solver->first && constraints->turning)
        sim_pairs_for_each(solver, turn_pair, NULL);
    if (constraints->batches && (solver->first || constraints->turning))
        sim_row_batches_place(constraints);
    for (size_t m = 0; m < solver->body_count; m++) {
        sim_spatial now = sim_solver_body_velocity(&solver->bodies[m]);
        constraints->twists[m + 1].linear = now.linear;
        constraints->twists[m + 1].angular =
            fem_mat_apply(solver->bodies[m].inverse_inertia, now.angular);
    }
    if (solver->first)
        sim_pairs_for_each(solver, sim_pair_set_load, NULL);
    sim_rows_for_each(solver, sim_row_prepare);
    double crowd = fem_max(2.0 * (double)solver->body_count / SIM_FEW_PIECES, 1);
    survey surveys[SIM_MAX_DOMAINS] = {0};
    sim_pairs_for_each(solver, apply_warm_start, surveys);
    float fastest = 0;
    for (size_t d = 0; d < constraints->dissection.count; d++)
        fastest = FEM_MAX(fastest, surveys[d].approach);
    constraints->tolerance =
        (float)(SIM_IMPULSE_SPEED * fem_clamp(crowd, 1, SIM_HEAP_PIECES) +
                fem_min(SIM_IMPULSE_SHARE * crowd * crowd, SIM_HEAP_IMPULSE_SHARE) * fastest);
    if (solver->flexible.count > 0) /* their own solve is coarser */
        constraints->tolerance *= 5;
    sim_sweeps_begin(solver);
    sim_decoupled_load(solver);
    apply_to_flexes(solver);
}

static bool is_violated(const sim_island_solver *solver, size_t c, bool lenient)
{
    const sim_row *row = &solver->constraints->rows[c];
    const sim_row_cache *cache = &solver->constraints->caches[c];
    const sim_contact *contact = &solver->constraints->contacts[c];
    fem_float4 speed = row->compliance * (row->impulse - row->multiplier);
    if (sim_row_status(row) == SIM_SEPARATED ||
        !(fem_float4_sum(speed * speed) > cache->allowed_speed * cache->allowed_speed))
        return false;
    if (!lenient)
        return true;
    bool both_move = sim_side_moves(&contact->sides[0]) && sim_side_moves(&contact->sides[1]);
    double depth = speed[0] * solver->stage.length * solver->stage.extension - cache->gap.x;
    return depth > (both_move ? SIM_NEARLY_DEEP : 1) * sim_contact_deep(contact);
}

bool sim_contacts_lag_friction(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    size_t count = constraints->batches ? 0 : constraints->decoupled.first;
    for (sim_row *row = constraints->rows; row < constraints->rows + count; row++)
        row->lagged =
            row->limit > 0 ? 0 : FEM_MAX(row->friction * row->impulse[0], SIM_NO_FRICTION);
    return count > 0;
}

bool sim_contact_gives_way(const sim_contact_solver *constraints, size_t c)
{
    const sim_row *row = &constraints->rows[c];
    const sim_row_cache *cache = &constraints->caches[c];
    return row->limit == 0 && row->impulse[0] >= row->max_normal &&
           -cache->gap.x > SIM_DEEP * constraints->pairs[cache->pair].tolerance;
}

bool sim_contacts_update_multipliers(sim_island_solver *solver, size_t *updates)
{
    sim_contact_solver *constraints = solver->constraints;
    if (!constraints || (*updates)++ >= MAX_UPDATES)
        return false;
    sim_decoupled_store(solver);
    /* Once a contact gives way, to stiffen the others only moves the overlap about. */
    for (size_t c = 0; c < constraints->count && constraints->driven; c++)
        if (sim_contact_gives_way(constraints, c))
            return false;
    bool violated = false,
         lenient = *updates > USUAL_UPDATES && !constraints->driven && !solver->settings->is_static;
    for (size_t c = 0; c < constraints->count; c++) {
        if (!is_violated(solver, c, lenient))
            continue;
        violated = true;
        sim_row_stiffen(solver, c);
    }
    if (!violated)
        return false;
    for (size_t c = 0; c < constraints->count; c++)
        if (constraints->contacts[c].stiffness == 0)
            constraints->rows[c].multiplier = constraints->rows[c].impulse;

    sim_rows_regularise(solver, true);
    sim_decoupled_load(solver);
    sim_contacts_solve(solver);
    return true;
}

static void add_impulses(sim_island_solver *solver, sim_contact_pair *pair, size_t domain,
                         void *context)
{
    const sim_contact_solver *constraints = solver->constraints;
    survey *found = (survey *)context + domain;
    for (size_t c = pair->first; c < FEM_MIN(pair->end, constraints->coupled_count); c++) {
        const sim_row *row = &constraints->rows[c];
        for (int s = 0; s < 2 && fem_float4_sum(row->impulse * row->impulse) > 0; s++) {
            found->held |= !row->bodies[s] || solver->bodies[row->bodies[s] - 1].piece->held_axes;
            if (row->bodies[s])
                add_wrench(&solver->bodies[row->bodies[s] - 1].impulse, row, s, row->impulse);
        }
    }
}

/* The sum of the rows keeps momentum exactly. But on a light piece between heavy ones they nearly
 * cancel, and what rounding leaves would shake it, so that takes its response if anything holds
 * the island. */
static void sum_impulses(sim_island_solver *solver)
{
    const sim_contact_solver *constraints = solver->constraints;
    for (size_t m = 0; m < solver->body_count; m++)
        solver->bodies[m].impulse = (sim_spatial){0};
    survey surveys[SIM_MAX_DOMAINS] = {0};
    sim_pairs_for_each(solver, add_impulses, surveys);
    bool held = false;
    for (size_t d = 0; d < constraints->dissection.count; d++)
        held |= surveys[d].held;
    for (size_t m = 0; m < solver->body_count && held; m++) {
        sim_solver_body *solver_body = &solver->bodies[m];
        const sim_piece *piece = solver_body->piece;
        sim_twist w = constraints->responses[m + 1].now;
        fem_vec3 velocity = fem_from_float4(w.linear), spin = fem_from_float4(w.angular);
        double error =
            fem_distance(sim_piece_velocity_change(piece, solver_body->impulse.linear), velocity) +
            piece->gyration_radius * fem_distance(fem_mat_apply(solver_body->inverse_inertia,
                                                                solver_body->impulse.angular),
                                                  spin);
        if (error > 10 * constraints->tolerance)
            solver_body->impulse =
                (sim_spatial){fem_scale(velocity, piece->mass),
                              fem_mat_apply(piece->state.rotation,
                                            fem_mat_apply(solver_body->inertia,
                                                          sim_piece_to_local(piece, spin)))};
    }
}

static void end_row(sim_island_solver *solver, size_t c)
{
    sim_contact_solver *constraints = solver->constraints;
    sim_row_cache *cache = &constraints->caches[c];
    sim_row *row = &constraints->rows[c];
    fem_float4 velocity = row->free - cache->bias + sim_row_response(row, constraints->responses);
    row->lagged = 0;
    cache->gap = fem_add_scaled(cache->gap, solver->stage.length * solver->stage.extension,
                                fem_from_float4(velocity));
    fem_float4 driven = fem_float4_from(constraints->contacts[c].kinematic_velocity);
    cache->work += 2 * (fabsf(fem_float4_sum(row->impulse * driven)) +
                        FEM_MAX(-fem_float4_sum(row->impulse * cache->bias), 0));
    if (solver->last)
        return;
    cache->last = row->impulse;
    cache->spent = (float)solver->stage.extension * row->impulse;
}

void sim_contacts_end_stage(sim_island_solver *solver)
{
    if (solver->flexible.count > 0) {
        sim_rows_for_each(solver, sim_row_read_flexes);
        sim_sweep_all(solver);
    }
    sum_impulses(solver);
    sim_rows_for_each(solver, end_row);
    sim_solver_charge(solver, SIM_TIME_CONTACT);
}

/* The force to start the next step from: that of the later part of this one, less any impact. */
static fem_vec3 persistent_force(const sim_island_solver *solver, size_t c)
{
    const sim_row_cache *cache = &solver->constraints->caches[c];
    const sim_row *row = &solver->constraints->rows[c];
    fem_vec3 warm_force = solver->constraints->warm_forces[c];
    fem_vec3 later = fem_scale(fem_from_float4(row->impulse - cache->last), 1 / solver->elapsed);
    if (row->limit == 0 && !(later.x > 0))
        return fem_vec(0, 0, 0);
    double size = fem_length(later), before = solver->step - solver->elapsed;
    double bound = 2 * (before > 0 ? fem_length(fem_from_float4(cache->last)) / before
                                   : fem_max(fem_length(warm_force), size / 4));
    return size > bound ? fem_scale(later, (bound + cache->resolved * (size - bound)) / size)
                        : later;
}

static void find_persistent_force(sim_island_solver *solver, size_t c)
{
    solver->constraints->caches[c].persistent = fem_float4_from(persistent_force(solver, c));
}

void sim_contacts_finish(sim_island_solver *solver, sim_outcome *outcome)
{
    sim_contact_solver *constraints = solver->constraints;
    sim_rows_for_each(solver, find_persistent_force);
    sim_impacts_measure(solver);
    if (!solver->settings->is_static && sim_impacts_rebound(solver))
        sum_impulses(solver);
    sim_contacts_report(solver, outcome);
    clear_forces(solver);
    sim_row_batches_free(constraints);
    sim_dissection_free(&constraints->dissection);
    fem_pool_free(&constraints->pool);
    fem_free(constraints);
    sim_solver_charge(solver, SIM_TIME_CONTACT);
}
