#include "constraint/contact_solver.h"

#include "constraint/active_set.h"
#include "constraint/penalty.h"
#include "constraint/pgs_restart.h"
#include "constraint/rows.h"

#include <string.h>

/* Overlap up to this is left alone, so that resting contacts do not chatter [m]. The rest is pushed
 * out by this share in a step, and no faster than this [m/s]. */
static const double SLOP = 2e-5, RECOVERY = 0.4, FASTEST_RECOVERY = 0.5;

/* A contact on a solid yields like a spring. Pushing that depth out would lift the load as well as
 * give the depth back when the load goes, and so drive a rolling or rocking body like a motor. What
 * its force explains is therefore kept, with some room, up to KEPT of the visible depth. The next
 * GENTLE of that depth is pushed out slowly. Under a load that would press it deeper than is kept,
 * the contact is made firmer. */
static const double SPRING_ROOM = 1.5, KEPT = 0.5, GENTLE = 0.3, GENTLE_RECOVERY = 0.03;
static const double MOST_FIRMING = 8, MOST_PLATE_FIRMING = 128;
static const double RESTING_FIRMING = 16, RESTING_SPEED = 0.3; /* of a plate; [m/s] */

/* Yielding beyond this in a stage is visible [m], or beyond this share of a small piece. */
static const double VISIBLE = 5e-4, VISIBLE_SHARE = 1e-2;

/* So is yielding to more than DEEPEST times that depth in all, by more than LEAST_YIELD of it. */
static const double DEEPEST = 1.4, LEAST_YIELD = 0.3;

/* Impulses are solved to this speed [m/s], plus this share of the fastest approach; less finely
 * beside solids, whose own solve is coarser than that. */
static const float LEAST_SPEED = 2e-6F, SPEED_SHARE = 1e-4F, SOLID_LENIENCE = 5;

/* A slower impact does not bounce [m/s]: it would go on for ever. */
static const double LEAST_BOUNCE = 0.2;

/* Rows that a solve may visit, and bounds on its sweeps. A few contacts can afford to converge
 * between very unequal masses; a heap relies on its warm start. */
enum { ROW_VISITS = 50000, FEWEST_SWEEPS = 12, MOST_SWEEPS = 400, FIRMINGS = 4 };
enum { MOST_LEAPS = 4, SWEEPS_PER_LEAP = 3 };

/* Tells a pair's links of the force that those which pushed in the last step bore, weighted by
 * that force. What is more than the heaviest piece could weigh is a blow, and will not last. */
static void share_load(sim_contact_solver *constraints, size_t first, size_t end)
{
    double sum = 0, square = 0;
    for (size_t c = first; c < end; c++) {
        sum += constraints->warm_forces[c].x;
        square += constraints->warm_forces[c].x * constraints->warm_forces[c].x;
    }
    double lasting = fem_min(sum, SIM_USUAL_ACCELERATION * constraints->heaviest);
    for (size_t c = first; c < end && sum > 0; c++)
        constraints->caches[c].load = (float)(square / sum * lasting / sum);
}

/* Aligned as a pool's, but left for the threads that will use it to clear. */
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
    sim_row_shape(solver, c);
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
        share_load(constraints, first, end);
    }
    for (size_t c = 0; c < count; c++)
        if (constraints->rows[c].bodies[0] || constraints->rows[c].bodies[1] ||
            contacts[c].max_force > 0)
            constraints->coupled_count = c + 1;
    sim_decoupled_start(solver);
    constraints->direct = solver->body_count <= SIM_MOST_DIRECT_PIECES;

    sim_solver_charge(solver, SIM_TIME_CONTACT);
}

/* Returns whether the rows converged within that many sweeps. */
static bool sweep_rows(sim_island_solver *solver, size_t most)
{
    sim_contact_solver *constraints = solver->constraints;
    size_t sweeps = FEM_DISPATCH(sim_pgs_solve)(constraints->rows, constraints->coupled_count,
                                                constraints->responses, solver->body_count + 1,
                                                constraints->tolerance, most);
    solver->stats->sweeps += sweeps;
    return sweeps < most;
}

static void solve_unbatched(sim_island_solver *solver, size_t effort_divisor)
{
    sim_contact_solver *constraints = solver->constraints;
    FEM_DISPATCH(sim_pgs_solve)
    (constraints->rows + constraints->coupled_count,
     constraints->decoupled.first - constraints->coupled_count, constraints->responses, 0, 0, 1);
    for (int leap = 0; leap < MOST_LEAPS && constraints->direct; leap++) {
        if (sweep_rows(solver, SWEEPS_PER_LEAP))
            return;
        solver->stats->active_set_steps++;
        sim_active_set_step(constraints->rows, constraints->coupled_count, constraints->responses,
                            solver->body_count);
    }
    size_t sweeps = FEM_MAX(ROW_VISITS / constraints->count, FEWEST_SWEEPS);
    sweeps = FEM_MIN(sweeps, MOST_SWEEPS) / effort_divisor;
    solver->stats->pgs_unconverged += !sweep_rows(solver, FEM_MAX(sweeps, SWEEPS_PER_LEAP));
}

static void solve_lone_row(sim_island_solver *solver, size_t c)
{
    FEM_DISPATCH(sim_pgs_solve)(solver->constraints->rows + c, 1, NULL, 0, 0, 1);
}

static void solve_rows(sim_island_solver *solver, size_t effort_divisor)
{
    sim_rows_for_range(solver, solver->constraints->decoupled.first, solver->constraints->count,
                       solve_lone_row);
    solve_unbatched(solver, effort_divisor);
}

/* The velocity of the solids' own deformation at a contact. */
static fem_float4 deformation(const sim_contact *contact, const sim_row_cache *cache)
{
    fem_float4 velocity = {0};
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s];
        if (side->node_count == 0)
            continue;
        const sim_flex *flex = side->piece->flex;
        fem_float4 moved = {0};
        for (size_t i = 0; i < side->node_count; i++)
            moved += side->weights[i] *
                     (flex->state.z[side->nodes[i]] - flex->work.base[side->nodes[i]]);
        velocity += fem_float4_apply(&cache->to_contact[s], (float)flex->work.rate * moved);
    }
    return velocity;
}

static void read_solids(sim_island_solver *solver, size_t c)
{
    const sim_contact_solver *constraints = solver->constraints;
    const sim_row_cache *cache = &constraints->caches[c];
    constraints->rows[c].free =
        cache->rigid + cache->bias + deformation(&constraints->contacts[c], cache);
}

static void clear_pushes(const sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexes.count; s++) {
        const sim_flex *flex = solver->bodies[solver->flexes.items[s]].piece->flex;
        memset(flex->work.contact_forces, 0,
               flex->model->node_count * sizeof *flex->work.contact_forces);
    }
}

static void push_solids(sim_island_solver *solver)
{
    const sim_contact_solver *constraints = solver->constraints;
    float per_time = (float)(1 / solver->stage.length);
    clear_pushes(solver);
    for (size_t c = 0; c < constraints->decoupled.first && solver->flexes.count > 0; c++) {
        const sim_side *sides = constraints->contacts[c].sides;
        fem_float4 force = per_time * (constraints->rows[c].impulse - constraints->caches[c].spent);
        if (fem_float4_sum(force * force) == 0)
            continue;
        for (int s = 0; s < 2; s++) {
            const sim_side *side = &sides[s];
            if (side->node_count > 0 && sides[0].piece != sides[1].piece)
                solver->bodies[side->piece->solver_index].pushed = true;
            fem_float4 push = fem_float4_apply(&constraints->caches[c].to_piece[s], force);
            for (size_t i = 0; i < side->node_count; i++)
                side->piece->flex->work.contact_forces[side->nodes[i]] += side->weights[i] * push;
        }
    }
    FEM_DISPATCH(sim_decoupled_respond)(&constraints->decoupled, per_time);
    sim_solver_charge(solver, SIM_TIME_CONTACT);
}

void sim_contacts_solve(sim_island_solver *solver)
{
    sim_rows_for_range(solver, 0, solver->constraints->decoupled.first, read_solids);
    solve_unbatched(solver, 4);
    push_solids(solver);
}

/* Whether a contact that pushes has yielded visibly. With `added_only`, the solids' own part of
 * the yielding does not count: it means nothing until they have responded. */
static bool has_yielded(const sim_island_solver *solver, bool added_only)
{
    const sim_contact_solver *constraints = solver->constraints;
    for (size_t c = 0; c < constraints->count; c++) {
        const sim_row *row = &constraints->rows[c];
        const sim_row_cache *cache = &constraints->caches[c];
        fem_float4 slack = (row->compliance - (added_only ? cache->flex_compliance : 0)) *
                           (row->impulse - row->multiplier);
        if ((row->limit > 0 || row->impulse[0] > 0) &&
            fem_float4_sum(slack * slack) > cache->allowed_speed * cache->allowed_speed)
            return true;
    }
    return false;
}

/* Solves, and takes out the part of the yielding that only spreads the load, if it shows. */
static void solve_firmly(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    solve_rows(solver, solver->flexes.count ? 2 : 1);
    for (int round = 0; round < FIRMINGS && has_yielded(solver, true); round++) {
        for (size_t c = 0; c < constraints->count; c++) {
            sim_row *row = &constraints->rows[c];
            if (row->compliance > 0)
                row->multiplier += (1 - constraints->caches[c].flex_compliance / row->compliance) *
                                   (row->impulse - row->multiplier);
        }
        solve_rows(solver, 4);
    }
}

/* What the gap adds to the velocity in a stage that moves things for `time`. */
static fem_float4 gap_bias(const sim_island_solver *solver, const sim_contact *contact,
                           fem_vec3 gap, double time, double kept, double sprung)
{
    /* Overlap is pushed out only in the first stage. The last one then takes that speed back, so
     * that pushing out adds no kinetic energy. */
    if (contact->max_force > 0)
        return fem_float4_from(fem_scale(gap, solver->first ? RECOVERY / time : 0));
    double speed = gap.x / time;
    if (gap.x < 0) {
        double depth = fem_max(-gap.x - SLOP - kept, 0), gentle = fem_min(depth, sprung);
        speed = solver->first
                    ? -fem_min((RECOVERY * (depth - gentle) + GENTLE_RECOVERY * gentle) / time,
                               FASTEST_RECOVERY)
                    : 0;
    }
    return (fem_float4){(float)speed, 0, 0, 0};
}

/* A later stage expects the first one's force to go on, except for what was an impact. */
static fem_float4 expected_impulse(const sim_island_solver *solver, const sim_row_cache *cache,
                                   fem_vec3 recalled)
{
    if (solver->first)
        return fem_float4_from(fem_scale(recalled, solver->stage.at));
    double before = solver->stage.at - solver->elapsed;
    double now = fem_length(fem_from_float4(cache->last)), earlier = fem_length(recalled) * before;
    double lasting = now > earlier ? (earlier + cache->resolved * (now - earlier)) / now : 1;
    return cache->last * (float)(1 + lasting * solver->elapsed / before);
}

static double visible_depth(const sim_contact *contact)
{
    double depth = VISIBLE;
    for (int s = 0; s < 2; s++)
        if (contact->sides[s].piece)
            depth = fem_min(depth, VISIBLE_SHARE * contact->sides[s].piece->bounding_radius);
    return depth;
}

/* A plate's nodes are so light that anything heavy would sink through them. Under its own weight it
 * needs less, and only to come to rest: while it is fast, firming just doubles its search. */
static double most_firming(const sim_island_solver *solver, const sim_contact *contact)
{
    for (int s = 0; s < 2; s++) {
        const sim_piece *piece = contact->sides[s].piece;
        if (contact->sides[s].node_count == 0 || !sim_flex_is_plate(piece->flex))
            continue;
        if (solver->body_count > 1 || fem_length(contact->kinematic_velocity) > 0)
            return MOST_PLATE_FIRMING;
        double speed = fem_length(piece->state.velocity) +
                       piece->gyration_radius * fem_length(piece->state.spin);
        return fem_max(1, RESTING_FIRMING / (1 + pow(speed / RESTING_SPEED, 4)));
    }
    return MOST_FIRMING;
}

static void pose_row(sim_island_solver *solver, size_t c)
{
    const sim_contact *contact = &solver->constraints->contacts[c];
    sim_row_cache *cache = &solver->constraints->caches[c];
    sim_row *row = &solver->constraints->rows[c];
    sim_row_soften(solver, c);
    double time = solver->stage.length * solver->stage.extension, visible = visible_depth(contact);
    double room = KEPT * visible,
           per_force = SPRING_ROOM * cache->flex_compliance * solver->step * solver->stage.length;
    double firming = fem_clamp(per_force * cache->load / room, 1, most_firming(solver, contact));
    cache->flex_compliance /= (float)firming;
    double kept = fem_min(per_force / firming * solver->constraints->warm_forces[c].x, room);
    cache->bias = gap_bias(solver, contact, cache->gap, time, kept,
                           cache->flex_compliance > 0 ? GENTLE * visible : 0);
    cache->allowed_speed = (float)(fem_clamp(DEEPEST * visible + fem_min(cache->gap.x, 0),
                                             LEAST_YIELD * visible, visible) /
                                   time);
    row->impulse = row->multiplier =
        expected_impulse(solver, cache, solver->constraints->warm_forces[c]);
    if (contact->stiffness > 0)
        sim_penalty_pose(solver, c);
    read_solids(solver, c);
    row->limit = (float)fem_min(contact->max_force * solver->stage.at, 1e30);
}

void sim_contacts_begin_stage(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    memset(constraints->responses, 0, (solver->body_count + 1) * sizeof *constraints->responses);
    for (size_t m = 0; m < solver->body_count; m++) {
        solver->bodies[m].impulse = (sim_spatial){0};
        solver->bodies[m].pushed = false;
    }
    sim_rows_for_each(solver, pose_row);
    float fastest = 0;
    for (size_t c = 0; c < constraints->count; c++) {
        sim_row_push(&constraints->rows[c], constraints->responses, constraints->rows[c].impulse);
        fastest =
            FEM_MAX(fastest, -(constraints->caches[c].approach + constraints->caches[c].bias[0]));
    }
    constraints->tolerance = LEAST_SPEED + SPEED_SHARE * fastest;
    if (solver->flexes.count > 0)
        constraints->tolerance *= SOLID_LENIENCE;
    sim_rows_spread(constraints, true);
    for (int round = 0; round < FIRMINGS && solver->flexes.count > 0; round++) {
        solve_rows(solver, 8);
        if (!sim_rows_spread(constraints, false))
            break;
    }
    solve_firmly(solver);
    sim_pgs_restart(solver);
    sim_decoupled_pose(solver);
    push_solids(solver);
}

bool sim_contacts_update_multipliers(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    sim_decoupled_report(solver);
    if (!has_yielded(solver, false))
        return false;
    for (size_t c = 0; c < constraints->count; c++)
        if (constraints->contacts[c].stiffness == 0)
            constraints->rows[c].multiplier = constraints->rows[c].impulse;
    sim_decoupled_pose(solver);
    sim_contacts_solve(solver);
    return true;
}

static void hand_over(const sim_island_solver *solver)
{
    const sim_contact_solver *constraints = solver->constraints;
    for (size_t m = 0; m < solver->body_count; m++)
        solver->bodies[m].impulse = (sim_spatial){0};
    for (size_t c = 0; c < constraints->coupled_count; c++) {
        const sim_contact *contact = &constraints->contacts[c];
        fem_vec3 impulse =
            fem_mat_apply_transposed(contact->axes, fem_from_float4(constraints->rows[c].impulse));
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
    const sim_contact_solver *constraints = solver->constraints;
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
    if (solver->flexes.count > 0) {
        sim_rows_for_each(solver, read_solids);
        solve_rows(solver, 2);
    }
    hand_over(solver);
    sim_rows_for_each(solver, end_row);
    sim_solver_charge(solver, SIM_TIME_CONTACT);
}

/* The force to start the next step from: that of the later part of this one, less any impact. */
static fem_vec3 lasting_force(const sim_island_solver *solver, size_t c)
{
    const sim_row_cache *cache = &solver->constraints->caches[c];
    const sim_row *row = &solver->constraints->rows[c];
    fem_vec3 recalled = solver->constraints->warm_forces[c];
    fem_vec3 later = fem_scale(fem_from_float4(row->impulse - cache->last), 1 / solver->elapsed);
    if (row->limit == 0 && !(later.x > 0))
        return fem_vec(0, 0, 0);
    double size = fem_length(later), before = solver->step - solver->elapsed;
    double bound = 2 * (before > 0 ? fem_length(fem_from_float4(cache->last)) / before
                                   : fem_max(fem_length(recalled), size / 4));
    return size > bound ? fem_scale(later, (bound + cache->resolved * (size - bound)) / size)
                        : later;
}

/* Newton's rule, on the velocity with which the gap closed. It changes only the final velocity. */
static void bounce(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    bool any = false;
    for (size_t c = 0; c < constraints->count; c++) {
        const sim_contact *contact = &constraints->contacts[c];
        const sim_row_cache *cache = &constraints->caches[c];
        sim_row *row = &constraints->rows[c];
        double approach = -cache->approach;
        if (contact->restitution == 0 || approach < LEAST_BOUNCE || !(row->impulse[0] > 0))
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
    solve_firmly(solver);
    hand_over(solver);
}

static void book(const sim_contact *contact, const sim_row_cache *cache, fem_vec3 impulse)
{
    for (int s = 0; s < 2; s++) {
        const sim_side *side = &contact->sides[s], *other = &contact->sides[1 - s];
        if (!sim_side_moves(side))
            continue;
        sim_piece_sensors *sensors = &side->piece->state.sensors;
        fem_vec3 own = fem_scale(impulse, s ? -1 : 1);
        if (contact->max_force > 0)
            continue;
        sensors->penetration = fem_max(sensors->penetration, -cache->gap.x);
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
        if (row->limit > 0 || row->impulse[0] > 0)
            sim_contact_cache_add(&constraints->contacts[c], lasting_force(solver, c),
                                  fem_scale(fem_from_float4(row->impulse), 1 / solver->step));
    }
    for (size_t m = 0; m < solver->body_count; m++)
        sim_contact_cache_sort(solver->bodies[m].piece);
    bounce(solver);
    for (size_t c = 0; c < constraints->count; c++)
        book(&constraints->contacts[c], &constraints->caches[c],
             fem_mat_apply_transposed(constraints->contacts[c].axes,
                                      fem_from_float4(constraints->rows[c].impulse)));
    clear_pushes(solver);
    fem_pool_free(&constraints->pool);
    fem_free(constraints);
    sim_solver_charge(solver, SIM_TIME_CONTACT);
}
