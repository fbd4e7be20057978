#include "constraint/contact_solver.h"

#include "constraint/active_set.h"
#include "constraint/rows.h"
#include "constraint/sweeps.h"

#include <string.h>

/* Impulses are solved to this speed [m/s], plus this share of the fastest approach; less finely
 * with flexes, whose own solve is coarser than that. */
static const float MIN_SPEED = 2e-6F, SPEED_SHARE = 1e-4F, FLEX_TOLERANCE_FACTOR = 5;

/* A slower impact does not bounce [m/s]: it would go on for ever. */
static const double RESTITUTION_THRESHOLD = 0.2;

enum { MAX_MULTIPLIER_UPDATES = 3 }; /* in one solve of a stage */

/* Stores in each contact of a pair the last step's force-weighted mean normal force, sum(f^2) /
 * sum(f) [N]. A total beyond the weight of the heaviest piece is an impact, and is scaled down to
 * that. */
static void set_pair_load(sim_contact_solver *constraints, size_t first, size_t end)
{
    double sum = 0, square = 0;
    for (size_t c = first; c < end; c++) {
        sum += constraints->warm_forces[c].x;
        square += constraints->warm_forces[c].x * constraints->warm_forces[c].x;
    }
    double persistent = fem_min(sum, SIM_USUAL_ACCELERATION * constraints->heaviest);
    for (size_t c = first; c < end && sum > 0; c++)
        constraints->caches[c].load = (float)(square / sum * persistent / sum);
}

/* Aligned as a pool's memory is, but not cleared: the threads that use it do that. */
static void *take_uncleared(fem_pool *pool, size_t count, size_t size)
{
    const size_t line = 64;
    char *block = fem_pool_adopt(pool, fem_resize(NULL, count + 1, FEM_MAX(size, line)));
    return block + (line - (uintptr_t)block % line) % line;
}

static void start_row(sim_island_solver *solver, size_t c)
{
    memset(&solver->constraints->caches[c], 0, sizeof(sim_row_cache));
    memset(&solver->constraints->rows[c], 0, sizeof(sim_row));
    sim_row_set_jacobian(solver, c);
}

void sim_contacts_begin(sim_island_solver *solver, const sim_contact *contacts, size_t count)
{
    sim_contact_solver *constraints = solver->constraints = FEM_NEW(sim_contact_solver, 1);
    constraints->count = count;
    constraints->contacts = contacts;
    constraints->caches = take_uncleared(&constraints->pool, count, sizeof(sim_row_cache));
    constraints->rows = take_uncleared(&constraints->pool, count, sizeof(sim_row));
    constraints->responses = FEM_TAKE(&constraints->pool, sim_response, solver->body_count + 1);
    constraints->warm_forces = FEM_TAKE(&constraints->pool, fem_vec3, count);
    for (size_t m = 0; m < solver->body_count; m++)
        constraints->heaviest = fem_max(constraints->heaviest, solver->bodies[m].piece->mass);
    sim_rows_for_each(solver, start_row);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sim_same_pair(&contacts[first], &contacts[end]))
            end++;
        solver->stats->warm_starts_moved += sim_contacts_warm_start(
            constraints->warm_forces + first, contacts + first, end - first);
        set_pair_load(constraints, first, end);
    }
    for (size_t c = 0; c < count; c++)
        if (constraints->rows[c].bodies[0] || constraints->rows[c].bodies[1] ||
            contacts[c].max_force > 0)
            constraints->coupled_count = c + 1;
    sim_decoupled_start(solver);
    constraints->direct = solver->body_count <= SIM_MAX_DIRECT_PIECES;

    sim_solver_charge(solver, SIM_TIME_CONTACT);
}

static void clear_forces(sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_flex *flex = sim_solver_flex(solver, s);
        memset(flex->work.contact_forces, 0,
               flex->model->node_count * sizeof *flex->work.contact_forces);
    }
}

static void apply_to_flexes(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    float per_time = (float)(1 / solver->stage.length);
    clear_forces(solver);
    for (size_t c = 0; c < constraints->decoupled.first && solver->flexible.count > 0; c++) {
        const sim_side *sides = constraints->contacts[c].sides;
        fem_float4 force = per_time * (constraints->rows[c].impulse - constraints->caches[c].spent);
        if (fem_float4_sum(force * force) == 0)
            continue;
        for (int s = 0; s < 2; s++) {
            const sim_side *side = &sides[s];
            if (side->node_count > 0 && sides[0].piece != sides[1].piece)
                solver->bodies[side->piece->solver_index].pushed = true;
            fem_float4 local = fem_float4_apply(&constraints->caches[c].to_piece[s], force);
            for (size_t i = 0; i < side->node_count; i++)
                side->piece->flex->work.contact_forces[side->nodes[i]] += side->weights[i] * local;
        }
    }
    FEM_DISPATCH(sim_decoupled_solve)(&constraints->decoupled, per_time);
    sim_solver_charge(solver, SIM_TIME_CONTACT);
}

void sim_contacts_solve(sim_island_solver *solver)
{
    if (!solver->constraints)
        return;
    sim_rows_for_range(solver, 0, solver->constraints->decoupled.first, sim_row_read_flexes);
    sim_sweep_unbatched(solver, 4);
    apply_to_flexes(solver);
}

void sim_contacts_begin_stage(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    memset(constraints->responses, 0, (solver->body_count + 1) * sizeof *constraints->responses);
    for (size_t m = 0; m < solver->body_count; m++) {
        solver->bodies[m].impulse = (sim_spatial){0};
        solver->bodies[m].pushed = false;
    }
    sim_rows_for_each(solver, sim_row_prepare);
    float fastest = 0;
    for (size_t c = 0; c < constraints->count; c++) {
        sim_row_apply(&constraints->rows[c], constraints->responses, constraints->rows[c].impulse);
        fastest =
            FEM_MAX(fastest, -(constraints->caches[c].approach + constraints->caches[c].bias[0]));
    }
    constraints->tolerance = MIN_SPEED + SPEED_SHARE * fastest;
    if (solver->flexible.count > 0)
        constraints->tolerance *= FLEX_TOLERANCE_FACTOR;
    sim_sweeps_begin(solver);
    sim_decoupled_load(solver);
    apply_to_flexes(solver);
}

bool sim_contacts_update_multipliers(sim_island_solver *solver, size_t *updates)
{
    sim_contact_solver *constraints = solver->constraints;
    if (!constraints || (*updates)++ >= MAX_MULTIPLIER_UPDATES)
        return false;
    sim_decoupled_store(solver);
    if (!sim_rows_violated(solver, false))
        return false;
    for (size_t c = 0; c < constraints->count; c++)
        if (constraints->contacts[c].stiffness == 0)
            constraints->rows[c].multiplier = constraints->rows[c].impulse;
    sim_decoupled_load(solver);
    sim_contacts_solve(solver);
    return true;
}

static fem_vec3 world_impulse(const sim_contact_solver *constraints, size_t c)
{
    fem_vec3 impulse = fem_from_float4(constraints->rows[c].impulse);
    return fem_mat_apply_transposed(constraints->contacts[c].axes, impulse);
}

static void sum_impulses(sim_island_solver *solver)
{
    const sim_contact_solver *constraints = solver->constraints;
    for (size_t m = 0; m < solver->body_count; m++)
        solver->bodies[m].impulse = (sim_spatial){0};
    for (size_t c = 0; c < constraints->coupled_count; c++) {
        const sim_contact *contact = &constraints->contacts[c];
        fem_vec3 impulse = world_impulse(constraints, c);
        for (int s = 0; s < 2; s++) {
            if (!constraints->rows[c].bodies[s])
                continue;
            sim_spatial *sum = &solver->bodies[constraints->rows[c].bodies[s] - 1].impulse;
            sum->linear = fem_add_scaled(sum->linear, s ? -1 : 1, impulse);
            sum->angular = fem_add_scaled(sum->angular, s ? -1 : 1,
                                          fem_cross(sim_row_arm(solver, contact, s), impulse));
        }
    }
}

static void end_row(sim_island_solver *solver, size_t c)
{
    sim_contact_solver *constraints = solver->constraints;
    sim_row_cache *cache = &constraints->caches[c];
    const sim_row *row = &constraints->rows[c];
    fem_float4 velocity = row->free - cache->bias + sim_row_response(row, constraints->responses);
    cache->gap = fem_add_scaled(cache->gap, solver->stage.length * solver->stage.extension,
                                fem_from_float4(velocity));
    if (solver->last)
        return;
    cache->last = row->impulse;
    cache->spent = (float)solver->stage.extension * row->impulse;
}

void sim_contacts_end_stage(sim_island_solver *solver)
{
    if (solver->flexible.count > 0) {
        sim_rows_for_each(solver, sim_row_read_flexes);
        sim_sweep_all(solver, 2);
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

/* Newton's law of restitution, on the velocity with which the gap closed. It changes only the final
 * velocity. */
static void apply_restitution(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    bool any = false;
    for (size_t c = 0; c < constraints->count; c++) {
        const sim_contact *contact = &constraints->contacts[c];
        const sim_row_cache *cache = &constraints->caches[c];
        sim_row *row = &constraints->rows[c];
        double approach = -cache->approach;
        if (contact->restitution == 0 || approach < RESTITUTION_THRESHOLD || !(row->impulse[0] > 0))
            continue;
        double gained = (cache->approach - cache->rigid[0]) / solver->step;
        double speed =
            sqrt(fem_max(approach * approach + 2 * gained * fem_max(contact->gap.x, 0), 0));
        row->free[0] -=
            cache->bias[0] + (float)(contact->restitution * speed * (1 - cache->resolved));
        any = true;
    }
    if (!any)
        return;
    sim_sweep_augmented(solver);
    sum_impulses(solver);
}

static void update_sensors(sim_contact_solver *constraints, size_t c)
{
    const sim_contact *contact = &constraints->contacts[c];
    fem_vec3 impulse = world_impulse(constraints, c);
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s], *other = &contact->sides[1 - s];
        if (!sim_side_moves(side))
            continue;
        sim_piece_sensors *sensors = &side->piece->state.sensors;
        fem_vec3 own = fem_scale(impulse, s ? -1 : 1);
        if (contact->max_force > 0)
            continue;
        sensors->penetration = fem_max(sensors->penetration, -constraints->caches[c].gap.x);
        sensors->contact_impulse = fem_add(sensors->contact_impulse, own);
        if (!other->piece)
            sensors->floor_impulse = fem_add(sensors->floor_impulse, own);
        else if (!sim_side_moves(other) && fem_dot(own, own) > 0)
            FEM_PUSH(side->piece->reactions,
                     (sim_reaction){other->piece->body->index, fem_scale(own, -1)});
    }
}

void sim_contacts_finish(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    for (size_t m = 0; m < solver->body_count; m++)
        solver->bodies[m].piece->contact_cache.count = 0;
    for (size_t c = 0; c < constraints->count; c++) {
        const sim_row *row = &constraints->rows[c];
        if (sim_row_is_active(row))
            sim_contact_cache_add(&constraints->contacts[c], persistent_force(solver, c),
                                  fem_scale(fem_from_float4(row->impulse), 1 / solver->step));
    }
    for (size_t m = 0; m < solver->body_count; m++)
        sim_contact_cache_sort(solver->bodies[m].piece);
    apply_restitution(solver);
    for (size_t c = 0; c < constraints->count; c++)
        update_sensors(constraints, c);
    clear_forces(solver);
    fem_pool_free(&constraints->pool);
    fem_free(constraints);
    sim_solver_charge(solver, SIM_TIME_CONTACT);
}
