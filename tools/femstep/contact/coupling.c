#include "contact/coupling.h"

#include "contact/direct.h"
#include "contact/jam.h"
#include "contact/penalty.h"
#include "contact/rows.h"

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
static void share_load(fem_coupling *coupling, size_t first, size_t end)
{
    double sum = 0, square = 0;
    for (size_t c = first; c < end; c++) {
        sum += coupling->recalled[c].x;
        square += coupling->recalled[c].x * coupling->recalled[c].x;
    }
    double lasting = fem_min(sum, FEM_USUAL_ACCELERATION * coupling->heaviest);
    for (size_t c = first; c < end && sum > 0; c++)
        coupling->links[c].load = (float)(square / sum * lasting / sum);
}

/* Aligned as a pool's, but left for the threads that will use it to clear. */
static void *take_uncleared(fem_pool *pool, size_t count, size_t size)
{
    const size_t line = 64;
    char *block = fem_pool_adopt(pool, fem_resize(NULL, count + 1, FEM_MAX(size, line)));
    return block + (line - (uintptr_t)block % line) % line;
}

static void start_row(fem_island *island, size_t c)
{
    memset(&island->coupling->links[c], 0, sizeof(fem_link));
    memset(&island->coupling->rows[c], 0, sizeof(fem_row));
    fem_row_shape(island, c);
}

void fem_coupling_start(fem_island *island, const fem_contact *contacts, size_t count)
{
    fem_coupling *coupling = island->coupling = FEM_NEW(fem_coupling, 1);
    coupling->count = count;
    coupling->contacts = contacts;
    coupling->links = take_uncleared(&coupling->pool, count, sizeof(fem_link));
    coupling->rows = take_uncleared(&coupling->pool, count, sizeof(fem_row));
    coupling->responses = FEM_TAKE(&coupling->pool, fem_response, island->mover_count + 1);
    coupling->recalled = FEM_TAKE(&coupling->pool, fem_vec3, count);
    for (size_t m = 0; m < island->mover_count; m++)
        coupling->heaviest = fem_max(coupling->heaviest, island->movers[m].piece->mass);
    fem_rows_for_each(island, start_row);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && fem_same_pair(&contacts[first], &contacts[end]))
            end++;
        fem_contacts_recall(coupling->recalled + first, contacts + first, end - first);
        share_load(coupling, first, end);
    }
    for (size_t c = 0; c < count; c++)
        if (coupling->rows[c].slots[0] || coupling->rows[c].slots[1] || contacts[c].strength > 0)
            coupling->linked_count = c + 1;
    fem_lone_start(island);
    coupling->direct = island->mover_count <= FEM_MOST_DIRECT_PIECES;

    fem_island_charge(island, FEM_TIME_CONTACT);
}

/* Returns whether the rows converged within that many sweeps. */
static bool sweep_rows(fem_island *island, size_t most)
{
    fem_coupling *coupling = island->coupling;
    size_t sweeps = FEM_DISPATCH(fem_impulses_solve)(coupling->rows, coupling->linked_count,
                                                     coupling->responses, island->mover_count + 1,
                                                     coupling->tolerance, most);
    island->costs->sweeps += sweeps;
    return sweeps < most;
}

static void solve_unbatched(fem_island *island, size_t effort_divisor)
{
    fem_coupling *coupling = island->coupling;
    FEM_DISPATCH(fem_impulses_solve)
    (coupling->rows + coupling->linked_count, coupling->lone.first - coupling->linked_count,
     coupling->responses, 0, 0, 1);
    for (int leap = 0; leap < MOST_LEAPS && coupling->direct; leap++) {
        if (sweep_rows(island, SWEEPS_PER_LEAP))
            return;
        fem_impulses_leap(coupling->rows, coupling->linked_count, coupling->responses,
                          island->mover_count);
    }
    size_t sweeps = FEM_MAX(ROW_VISITS / coupling->count, FEWEST_SWEEPS);
    sweeps = FEM_MIN(sweeps, MOST_SWEEPS) / effort_divisor;
    sweep_rows(island, FEM_MAX(sweeps, SWEEPS_PER_LEAP));
}

static void solve_lone_row(fem_island *island, size_t c)
{
    FEM_DISPATCH(fem_impulses_solve)(island->coupling->rows + c, 1, NULL, 0, 0, 1);
}

static void solve_rows(fem_island *island, size_t effort_divisor)
{
    fem_rows_for_range(island, island->coupling->lone.first, island->coupling->count,
                       solve_lone_row);
    solve_unbatched(island, effort_divisor);
}

/* The velocity of the solids' own deformation at a contact. */
static fem_float4 deformation(const fem_contact *contact, const fem_link *link)
{
    fem_float4 velocity = {0};
    for (int s = 0; s < 2; s++) {
        const fem_side *side = &contact->sides[s];
        if (side->node_count == 0)
            continue;
        const fem_solid *solid = side->piece->solid;
        fem_float4 moved = {0};
        for (size_t i = 0; i < side->node_count; i++)
            moved += side->weights[i] * (solid->z[side->nodes[i]] - solid->base[side->nodes[i]]);
        velocity += fem_float4_apply(&link->to_contact[s], (float)solid->rate * moved);
    }
    return velocity;
}

static void read_solids(fem_island *island, size_t c)
{
    const fem_coupling *coupling = island->coupling;
    const fem_link *link = &coupling->links[c];
    coupling->rows[c].free = link->rigid + link->bias + deformation(&coupling->contacts[c], link);
}

static void clear_pushes(const fem_island *island)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_solid *solid = island->movers[island->solids.items[s]].piece->solid;
        memset(solid->pushes, 0, solid->node_count * sizeof *solid->pushes);
    }
}

static void push_solids(fem_island *island)
{
    const fem_coupling *coupling = island->coupling;
    float per_time = (float)(1 / island->stage.length);
    clear_pushes(island);
    for (size_t c = 0; c < coupling->lone.first && island->solids.count > 0; c++) {
        const fem_side *sides = coupling->contacts[c].sides;
        fem_float4 force = per_time * (coupling->rows[c].impulse - coupling->links[c].spent);
        if (fem_float4_sum(force * force) == 0)
            continue;
        for (int s = 0; s < 2; s++) {
            const fem_side *side = &sides[s];
            if (side->node_count > 0 && sides[0].piece != sides[1].piece)
                island->movers[side->piece->slot].pushed = true;
            fem_float4 push = fem_float4_apply(&coupling->links[c].to_piece[s], force);
            for (size_t i = 0; i < side->node_count; i++)
                side->piece->solid->pushes[side->nodes[i]] += side->weights[i] * push;
        }
    }
    FEM_DISPATCH(fem_lone_respond)(&coupling->lone, per_time);
    fem_island_charge(island, FEM_TIME_CONTACT);
}

void fem_coupling_respond(fem_island *island)
{
    fem_rows_for_range(island, 0, island->coupling->lone.first, read_solids);
    solve_unbatched(island, 4);
    push_solids(island);
}

/* Whether a contact that pushes has yielded visibly. With `added_only`, the solids' own part of
 * the yielding does not count: it means nothing until they have responded. */
static bool has_yielded(const fem_island *island, bool added_only)
{
    const fem_coupling *coupling = island->coupling;
    for (size_t c = 0; c < coupling->count; c++) {
        const fem_row *row = &coupling->rows[c];
        const fem_link *link = &coupling->links[c];
        fem_float4 slack =
            (row->compliance - (added_only ? link->own_yield : 0)) * (row->impulse - row->anchor);
        if ((row->limit > 0 || row->impulse[0] > 0) &&
            fem_float4_sum(slack * slack) > link->visible * link->visible)
            return true;
    }
    return false;
}

/* Solves, and takes out the part of the yielding that only spreads the load, if it shows. */
static void solve_firmly(fem_island *island)
{
    fem_coupling *coupling = island->coupling;
    solve_rows(island, island->solids.count ? 2 : 1);
    for (int round = 0; round < FIRMINGS && has_yielded(island, true); round++) {
        for (size_t c = 0; c < coupling->count; c++) {
            fem_row *row = &coupling->rows[c];
            if (row->compliance > 0)
                row->anchor += (1 - coupling->links[c].own_yield / row->compliance) *
                               (row->impulse - row->anchor);
        }
        solve_rows(island, 4);
    }
}

/* What the gap adds to the velocity in a stage that moves things for `time`. */
static fem_float4 gap_bias(const fem_island *island, const fem_contact *contact, fem_vec3 gap,
                           double time, double kept, double sprung)
{
    /* Overlap is pushed out only in the first stage. The last one then takes that speed back, so
     * that pushing out adds no kinetic energy. */
    if (contact->strength > 0)
        return fem_float4_from(fem_scale(gap, island->first ? RECOVERY / time : 0));
    double speed = gap.x / time;
    if (gap.x < 0) {
        double depth = fem_max(-gap.x - SLOP - kept, 0), gentle = fem_min(depth, sprung);
        speed = island->first
                    ? -fem_min((RECOVERY * (depth - gentle) + GENTLE_RECOVERY * gentle) / time,
                               FASTEST_RECOVERY)
                    : 0;
    }
    return (fem_float4){(float)speed, 0, 0, 0};
}

/* A later stage expects the first one's force to go on, except for what was an impact. */
static fem_float4 expected_impulse(const fem_island *island, const fem_link *link,
                                   fem_vec3 recalled)
{
    if (island->first)
        return fem_float4_from(fem_scale(recalled, island->stage.at));
    double before = island->stage.at - island->elapsed;
    double now = fem_length(fem_from_float4(link->last)), earlier = fem_length(recalled) * before;
    double lasting = now > earlier ? (earlier + link->resolved * (now - earlier)) / now : 1;
    return link->last * (float)(1 + lasting * island->elapsed / before);
}

static double visible_depth(const fem_contact *contact)
{
    double depth = VISIBLE;
    for (int s = 0; s < 2; s++)
        if (contact->sides[s].piece)
            depth = fem_min(depth, VISIBLE_SHARE * contact->sides[s].piece->reach);
    return depth;
}

/* A plate's nodes are so light that anything heavy would sink through them. Under its own weight it
 * needs less, and only to come to rest: while it is fast, firming just doubles its search. */
static double most_firming(const fem_island *island, const fem_contact *contact)
{
    for (int s = 0; s < 2; s++) {
        const fem_piece *piece = contact->sides[s].piece;
        if (contact->sides[s].node_count == 0 || !fem_solid_is_plate(piece->solid))
            continue;
        if (island->mover_count > 1 || fem_length(contact->drift) > 0)
            return MOST_PLATE_FIRMING;
        double speed =
            fem_length(piece->motion.velocity) + piece->radius * fem_length(piece->motion.spin);
        return fem_max(1, RESTING_FIRMING / (1 + pow(speed / RESTING_SPEED, 4)));
    }
    return MOST_FIRMING;
}

static void pose_row(fem_island *island, size_t c)
{
    const fem_contact *contact = &island->coupling->contacts[c];
    fem_link *link = &island->coupling->links[c];
    fem_row *row = &island->coupling->rows[c];
    fem_row_soften(island, c);
    double time = island->stage.length * island->stage.extension, visible = visible_depth(contact);
    double room = KEPT * visible,
           per_force = SPRING_ROOM * link->own_yield * island->step * island->stage.length;
    double firming = fem_clamp(per_force * link->load / room, 1, most_firming(island, contact));
    link->own_yield /= (float)firming;
    double kept = fem_min(per_force / firming * island->coupling->recalled[c].x, room);
    link->bias = gap_bias(island, contact, link->gap, time, kept,
                          link->own_yield > 0 ? GENTLE * visible : 0);
    link->visible = (float)(fem_clamp(DEEPEST * visible + fem_min(link->gap.x, 0),
                                      LEAST_YIELD * visible, visible) /
                            time);
    row->impulse = row->anchor = expected_impulse(island, link, island->coupling->recalled[c]);
    if (contact->stiffness > 0)
        fem_penalty_pose(island, c);
    read_solids(island, c);
    row->limit = (float)fem_min(contact->strength * island->stage.at, 1e30);
}

void fem_coupling_begin_stage(fem_island *island)
{
    fem_coupling *coupling = island->coupling;
    memset(coupling->responses, 0, (island->mover_count + 1) * sizeof *coupling->responses);
    for (size_t m = 0; m < island->mover_count; m++) {
        island->movers[m].impulse = (fem_screw){0};
        island->movers[m].pushed = false;
    }
    fem_rows_for_each(island, pose_row);
    float fastest = 0;
    for (size_t c = 0; c < coupling->count; c++) {
        fem_row_push(&coupling->rows[c], coupling->responses, coupling->rows[c].impulse);
        fastest = FEM_MAX(fastest, -(coupling->links[c].approach + coupling->links[c].bias[0]));
    }
    coupling->tolerance = LEAST_SPEED + SPEED_SHARE * fastest;
    if (island->solids.count > 0)
        coupling->tolerance *= SOLID_LENIENCE;
    fem_rows_spread(coupling, true);
    for (int round = 0; round < FIRMINGS && island->solids.count > 0; round++) {
        solve_rows(island, 8);
        if (!fem_rows_spread(coupling, false))
            break;
    }
    solve_firmly(island);
    fem_jam_check(island);
    fem_lone_pose(island);
    push_solids(island);
}

bool fem_coupling_tighten(fem_island *island)
{
    fem_coupling *coupling = island->coupling;
    fem_lone_report(island);
    if (!has_yielded(island, false))
        return false;
    for (size_t c = 0; c < coupling->count; c++)
        if (coupling->contacts[c].stiffness == 0)
            coupling->rows[c].anchor = coupling->rows[c].impulse;
    fem_lone_pose(island);
    fem_coupling_respond(island);
    return true;
}

static void hand_over(const fem_island *island)
{
    const fem_coupling *coupling = island->coupling;
    for (size_t m = 0; m < island->mover_count; m++)
        island->movers[m].impulse = (fem_screw){0};
    for (size_t c = 0; c < coupling->linked_count; c++) {
        const fem_contact *contact = &coupling->contacts[c];
        fem_vec3 impulse =
            fem_mat_apply_transposed(contact->axes, fem_from_float4(coupling->rows[c].impulse));
        for (int s = 0; s < 2; s++) {
            if (!coupling->rows[c].slots[s])
                continue;
            fem_screw *sum = &island->movers[coupling->rows[c].slots[s] - 1].impulse;
            sum->linear = fem_add_scaled(sum->linear, s ? -1 : 1, impulse);
            sum->angular = fem_add_scaled(sum->angular, s ? -1 : 1,
                                          fem_cross(fem_row_arm(island, contact, s), impulse));
        }
    }
}

static void end_row(fem_island *island, size_t c)
{
    const fem_coupling *coupling = island->coupling;
    fem_link *link = &coupling->links[c];
    const fem_row *row = &coupling->rows[c];
    fem_float4 velocity = row->free - link->bias + fem_row_response(row, coupling->responses);
    link->gap = fem_add_scaled(link->gap, island->stage.length * island->stage.extension,
                               fem_from_float4(velocity));
    if (island->last)
        return;
    link->last = row->impulse;
    link->spent = (float)island->stage.extension * row->impulse;
}

void fem_coupling_end_stage(fem_island *island)
{
    if (island->solids.count > 0) {
        fem_rows_for_each(island, read_solids);
        solve_rows(island, 2);
    }
    hand_over(island);
    fem_rows_for_each(island, end_row);
    fem_island_charge(island, FEM_TIME_CONTACT);
}

/* The force to start the next step from: that of the later part of this one, less any impact. */
static fem_vec3 lasting_force(const fem_island *island, size_t c)
{
    const fem_link *link = &island->coupling->links[c];
    const fem_row *row = &island->coupling->rows[c];
    fem_vec3 recalled = island->coupling->recalled[c];
    fem_vec3 later = fem_scale(fem_from_float4(row->impulse - link->last), 1 / island->elapsed);
    if (row->limit == 0 && !(later.x > 0))
        return fem_vec(0, 0, 0);
    double size = fem_length(later), before = island->step - island->elapsed;
    double bound = 2 * (before > 0 ? fem_length(fem_from_float4(link->last)) / before
                                   : fem_max(fem_length(recalled), size / 4));
    return size > bound ? fem_scale(later, (bound + link->resolved * (size - bound)) / size)
                        : later;
}

/* Newton's rule, on the velocity with which the gap closed. It changes only the final velocity. */
static void bounce(fem_island *island)
{
    fem_coupling *coupling = island->coupling;
    bool any = false;
    for (size_t c = 0; c < coupling->count; c++) {
        const fem_contact *contact = &coupling->contacts[c];
        const fem_link *link = &coupling->links[c];
        fem_row *row = &coupling->rows[c];
        double approach = -link->approach;
        if (contact->restitution == 0 || approach < LEAST_BOUNCE || !(row->impulse[0] > 0))
            continue;
        double gained = (link->approach - link->rigid[0]) / island->step;
        double speed =
            sqrt(fem_max(approach * approach + 2 * gained * fem_max(contact->gap.x, 0), 0));
        row->free[0] -=
            link->bias[0] + (float)(contact->restitution * speed * (1 - link->resolved));
        any = true;
    }
    if (!any)
        return;
    solve_firmly(island);
    hand_over(island);
}

static void book(const fem_contact *contact, const fem_link *link, fem_vec3 impulse)
{
    for (int s = 0; s < 2; s++) {
        const fem_side *side = &contact->sides[s], *other = &contact->sides[1 - s];
        if (!fem_side_moves(side))
            continue;
        fem_tallies *tallies = &side->piece->motion.tallies;
        fem_vec3 own = fem_scale(impulse, s ? -1 : 1);
        if (contact->strength > 0)
            continue;
        tallies->penetration = fem_max(tallies->penetration, -link->gap.x);
        tallies->contact_impulse = fem_add(tallies->contact_impulse, own);
        if (!other->piece)
            tallies->floor_impulse = fem_add(tallies->floor_impulse, own);
        else if (!fem_side_moves(other) && fem_dot(own, own) > 0)
            FEM_PUSH(side->piece->reactions,
                     (fem_reaction){other->piece->member->index, fem_scale(own, -1)});
    }
}

void fem_coupling_finish(fem_island *island)
{
    fem_coupling *coupling = island->coupling;
    for (size_t m = 0; m < island->mover_count; m++)
        island->movers[m].piece->memories.count = 0;
    for (size_t c = 0; c < coupling->count; c++) {
        const fem_row *row = &coupling->rows[c];
        if (row->limit > 0 || row->impulse[0] > 0)
            fem_contact_remember(&coupling->contacts[c], lasting_force(island, c),
                                 fem_scale(fem_from_float4(row->impulse), 1 / island->step));
    }
    for (size_t m = 0; m < island->mover_count; m++)
        fem_memories_sort(island->movers[m].piece);
    bounce(island);
    for (size_t c = 0; c < coupling->count; c++)
        book(&coupling->contacts[c], &coupling->links[c],
             fem_mat_apply_transposed(coupling->contacts[c].axes,
                                      fem_from_float4(coupling->rows[c].impulse)));
    clear_pushes(island);
    fem_pool_free(&coupling->pool);
    free(coupling);
    fem_island_charge(island, FEM_TIME_CONTACT);
}
