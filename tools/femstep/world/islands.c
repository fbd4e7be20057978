#include "world/islands.h"

#include "rigid/stiffen.h"
#include "solvers/island.h"
#include "solvers/march.h"
#include "world/blows.h"

enum {
    MOST_HALVINGS = 5,
    MOST_IMPACT_STEPS = 6,
    MOST_SHOCK_STEPS = 128,
    /* An island with fewer tets or contacts than this is one task; a larger one gets the team. */
    LARGE_ISLAND = 4 * FEM_PATCH_TETS,
};

/* A solve that ran out of iterations within this factor of its tolerance is not worth repeating. */
static const double NEAR_ENOUGH = 3;

/* An error as large as the motion itself is no answer, and a fifth of that would wreck the next. */
static const double USELESS_RESIDUAL = 1, WILD_RESIDUAL = 0.2;

/* A solid that is hit faster than this [m/s] rings, and bounces, only if steps are short enough to
 * turn its slowest vibration through at most RINGING [rad]. One that would need more than STIFFEST
 * such steps is left to its restitution. */
static const double IMPACT_SPEED = 0.5, RINGING = 1.5, STIFFEST = 16;

/* Nor may an impact crush it by more than this share of its size in a step. */
static const double CRUSHING = 0.12;

/* A solid that arrives faster than its own sound is not stopped from the front: each layer must
 * meet the obstacle for itself. So it may travel only this share of its depth in a step. */
static const double SHOCK_TRAVEL = 0.25;

/* The forces of a turning frame are explicit, so a soft piece may turn this much in a step [rad].
 */
static const double MOST_TURN = 0.6;

static uint32_t place_of(const fem_side *side, const fem_pieces *pieces)
{
    const fem_piece *piece = side->piece;
    return fem_side_moves(side) && piece->slot < pieces->count &&
                   pieces->items[piece->slot] == piece
               ? piece->slot
               : FEM_NONE;
}

/* They are copied only if they are out of order. */
static fem_contact *sort_contacts(const fem_contacts *contacts, const fem_groups *groups,
                                  fem_islands *islands)
{
    size_t count = groups->start[islands->count], ordered = 0;
    while (ordered < count && groups->members[ordered] == ordered)
        ordered++;
    if (count > 0 && ordered == count)
        return contacts->items;
    fem_contact *sorted = fem_pool_adopt(&islands->pool, fem_resize(NULL, count, sizeof *sorted));
    for (size_t c = 0; c < count; c++)
        sorted[c] = contacts->items[groups->members[c]];
    return sorted;
}

fem_islands fem_islands_find(const fem_pieces *pieces, const fem_contacts *contacts)
{
    uint32_t *sets = fem_sets_new(pieces->count), *labels = FEM_NEW(uint32_t, contacts->count);
    for (uint32_t p = 0; p < pieces->count; p++)
        pieces->items[p]->slot = p;
    for (size_t c = 0; c < contacts->count; c++) {
        uint32_t a = place_of(&contacts->items[c].sides[0], pieces),
                 b = place_of(&contacts->items[c].sides[1], pieces);
        labels[c] = FEM_MIN(a, b);
        if (a != FEM_NONE && b != FEM_NONE)
            fem_sets_join(sets, a, b);
    }
    fem_islands islands = {.count = fem_sets_number(sets, pieces->count)};
    for (size_t c = 0; c < contacts->count; c++)
        if (labels[c] != FEM_NONE)
            labels[c] = sets[labels[c]];
    fem_groups by_piece = fem_groups_by_label(sets, pieces->count, islands.count);
    fem_groups by_contact = fem_groups_by_label(labels, contacts->count, islands.count);
    fem_piece **sorted_pieces = FEM_TAKE(&islands.pool, fem_piece *, pieces->count);
    fem_contact *sorted_contacts = sort_contacts(contacts, &by_contact, &islands);
    for (size_t p = 0; p < pieces->count; p++)
        sorted_pieces[p] = pieces->items[by_piece.members[p]];
    islands.groups = FEM_TAKE(&islands.pool, fem_group, islands.count);
    for (size_t i = 0; i < islands.count; i++)
        islands.groups[i] =
            (fem_group){.pieces = sorted_pieces + by_piece.start[i],
                        .piece_count = by_piece.start[i + 1] - by_piece.start[i],
                        .contacts = sorted_contacts + by_contact.start[i],
                        .contact_count = by_contact.start[i + 1] - by_contact.start[i]};
    fem_groups_free(&by_piece);
    fem_groups_free(&by_contact);
    free(labels);
    free(sets);
    return islands;
}

/* The speed that a rigid piece, heavier than the solid, gets from it in a step [m/s]. Such a blow
 * lasts many steps, and is no less violent at the moment when the piece stands still. */
static double recoil(const fem_contact *contact, const fem_piece *solid, double step)
{
    const fem_piece *other = contact->sides[contact->sides[0].piece == solid].piece;
    if (!other || other->solid || other->freedom != FEM_FLOATING || other->mass <= solid->mass)
        return 0;
    const fem_piece *keeper = contact->sides[fem_contact_keeper(contact)].piece;
    fem_vec3 force = {0};
    for (size_t i = 0; i < keeper->memories.count; i++)
        if (keeper->memories.items[i].other == (keeper == other ? solid : other)->id)
            force = fem_add(force, keeper->memories.items[i].force);
    return fem_length(force) * step / other->mass;
}

static double steps_for_impact(const fem_contact *contact, double step)
{
    const fem_piece *softer = NULL;
    double mass = HUGE_VAL;
    for (int s = 0; s < 2; s++) {
        const fem_piece *piece = contact->sides[s].piece;
        if (piece && piece->solid && (!softer || piece->frequency < softer->frequency))
            softer = piece;
        if (piece && piece->freedom == FEM_FLOATING)
            mass = fem_min(mass, piece->mass);
    }
    if (!softer || contact->strength > 0 || softer->frequency * step / RINGING > STIFFEST)
        return 1;
    /* A light thing moves the solid as a whole only in proportion. */
    double approach = -fem_contact_velocity(contact).x;
    double speed = approach * sqrt(fem_min(mass / softer->mass, 1));
    if (speed < IMPACT_SPEED || approach * step < contact->gap.x)
        return recoil(contact, softer, step) > 2 * IMPACT_SPEED ? softer->frequency * step / RINGING
                                                                : 1;
    double crushing = fem_min(speed * step, speed / softer->frequency) / (CRUSHING * softer->reach);
    return fem_max(softer->frequency * step / RINGING, crushing);
}

/* The thickness of the slab whose mass is spread as the piece's is along a direction [m]. */
static double depth_along(const fem_piece *piece, fem_vec3 direction)
{
    const fem_motion *motion = &piece->motion;
    fem_vec3 own = fem_mat_apply_transposed(motion->rotation, direction);
    double spread =
        fem_mat_trace(motion->moment) / 2 - fem_dot(own, fem_mat_apply(motion->moment, own));
    return sqrt(12 * fem_max(spread, 0) / piece->mass);
}

/* The floor holds every vertex back, and a shell has no layers. */
static double steps_for_shock(const fem_contact *contact, double step)
{
    const fem_piece *pieces[2] = {contact->sides[0].piece, contact->sides[1].piece};
    if (!pieces[0] || !pieces[1] || contact->strength > 0)
        return 1;
    fem_vec3 normal = contact->axes.row[0];
    double approach =
        fem_dot(normal, fem_sub(pieces[1]->motion.velocity, pieces[0]->motion.velocity));
    double needed = 1;
    for (int s = 0; s < 2 && approach * step > contact->gap.x; s++) {
        const fem_piece *piece = pieces[s], *other = pieces[1 - s];
        if (!piece->solid || piece->solid->kind)
            continue;
        double share =
            other->freedom == FEM_FLOATING ? other->mass / (other->mass + piece->mass) : 1;
        if (approach * share > fem_piece_sound(piece))
            needed = fem_max(needed, approach * step / (SHOCK_TRAVEL * depth_along(piece, normal)));
    }
    return needed;
}

/* How many steps the island needs for its impacts and its spin. */
static size_t steps_needed(const fem_group *group, double step)
{
    double needed = 1, shock = 1;
    for (size_t c = 0; c < group->contact_count; c++) {
        const fem_contact *contact = &group->contacts[c];
        needed = fem_max(needed, steps_for_impact(contact, step));
        shock = fem_max(shock, steps_for_shock(contact, step));
    }
    for (size_t p = 0; p < group->piece_count; p++) {
        double spin = fem_length(group->pieces[p]->motion.spin);
        if (spin > 0.1 * group->pieces[p]->frequency)
            needed = fem_max(needed, spin * step / MOST_TURN);
    }
    return (size_t)ceil(
        fem_max(fem_min(needed, MOST_IMPACT_STEPS), fem_min(shock, MOST_SHOCK_STEPS)));
}

typedef struct {
    const fem_surroundings *around;
    double time, step;
    int depth; /* how often the world's step has been divided to get here */
} span;

static void advance_island(fem_group *group, span when);

/* Looks for contacts again in each part, in which the island may also fall apart. */
// NOLINTNEXTLINE(misc-no-recursion): at most MOST_HALVINGS deep
static void subdivide(fem_group *group, span when, fem_schedule schedule)
{
    const fem_world *world = when.around->world;
    fem_pieces own = {group->pieces, group->piece_count, group->piece_count}, all = {0};
    /* In the world's order, so that each pair of shapes keeps its sides and its features. */
    for (size_t p = 0, d = 0; p < own.count || d < when.around->driven.count;) {
        fem_piece *const *driven = when.around->driven.items;
        bool first = d == when.around->driven.count ||
                     (p < own.count && own.items[p]->member->index < driven[d]->member->index);
        FEM_PUSH(all, first ? own.items[p++] : driven[d++]);
    }
    fem_survey survey = {&world->settings, &world->joints, fem_collision_new(), world->team,
                         .step = when.step};
    fem_contacts contacts = {0};
    span inner = {when.around, when.time, 0, when.depth + 1};
    for (size_t part = 0; part < schedule.parts && !group->failed; part++) {
        inner.time += inner.step;
        inner.step = survey.step = fem_schedule_part(&schedule, part);
        double clock = fem_clock();
        survey.elapsed = inner.time - world->time;
        fem_survey_take(&survey, all.items, all.count);
        fem_survey_contacts(&survey, &contacts);
        fem_islands islands = fem_islands_find(&own, &contacts);
        fem_costs_charge(&group->costs, FEM_TIME_DETECTION, &clock);
        for (size_t i = 0; i < islands.count; i++) {
            advance_island(&islands.groups[i], inner);
            fem_costs_add(&group->costs, &islands.groups[i].costs);
            group->failed |= islands.groups[i].failed;
        }
        fem_pool_free(&islands.pool);
    }
    fem_collision_free(survey.collision);
    fem_survey_free(&survey);
    free(contacts.items);
    free(all.items);
}

static void step_stiffly(fem_group *group, span when)
{
    const fem_world *world = when.around->world;
    fem_pieces stiffened = fem_island_stiffen(group);
    group->failed =
        !fem_island_step(group->pieces, group->piece_count, group->contacts, group->contact_count,
                         &world->settings, when.time, when.step, world->team, &group->costs)
             .converged;
    fem_island_unstiffen(&stiffened);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void advance_island(fem_group *group, span when)
{
    const fem_world *world = when.around->world;
    fem_schedule schedule = {.parts = 1};
    if (when.depth == 0 && !world->settings.run.is_static && !world->settings.forced_step)
        schedule = fem_blow_plan(group->contacts, group->contact_count, when.step,
                                 steps_needed(group, when.step));
    if (schedule.parts > 1) {
        subdivide(group, when, schedule);
        return;
    }
    if (world->settings.integrator->marching) {
        group->failed = !fem_march(group, &world->settings, when.time, when.step, world->team);
        return;
    }
    if (when.depth > 0)
        fem_snapshot_take(group->pieces, group->piece_count, FEM_BEFORE_SUBSTEP);
    fem_outcome outcome =
        fem_island_step(group->pieces, group->piece_count, group->contacts, group->contact_count,
                        &world->settings, when.time, when.step, world->team, &group->costs);
    bool good = outcome.converged || outcome.residual <= NEAR_ENOUGH * world->settings.tolerance;
    if (good)
        return;
    bool shortest = when.depth >= MOST_HALVINGS;
    bool desperate =
        shortest && !(outcome.residual < WILD_RESIDUAL) && !world->settings.run.is_static;
    bool stiffen = (desperate || !shortest) &&
                   fem_island_may_stiffen(group, 1 / world->settings.run.fps, desperate);
    if (shortest) {
        group->costs.unconverged++;
        if (isfinite(outcome.residual))
            group->costs.worst_residual = fem_max(group->costs.worst_residual, outcome.residual);
        group->failed = !(outcome.residual < USELESS_RESIDUAL);
        if (!stiffen)
            return;
    }
    fem_snapshot_restore(group->pieces, group->piece_count,
                         when.depth > 0 ? FEM_BEFORE_SUBSTEP : FEM_BEFORE_STEP);
    group->costs.subdivided += !shortest;
    if (stiffen)
        step_stiffly(group, when);
    else
        subdivide(group, when, fem_schedule_even(2, when.step));
}

typedef struct {
    FEM_LIST(fem_group *) groups;
    span when;
} batch;

static void island_task(void *context, size_t index)
{
    const batch *small = context;
    advance_island(small->groups.items[index], small->when);
}

static size_t size_of(const fem_group *group)
{
    size_t size = 8 * group->contact_count;
    for (size_t p = 0; p < group->piece_count; p++)
        if (group->pieces[p]->solid)
            size += group->pieces[p]->solid->elements.tet_count +
                    8 * group->pieces[p]->solid->face_count;
    return size;
}

const fem_piece *fem_islands_advance(const fem_surroundings *around, fem_islands *islands,
                                     double step, fem_costs *costs)
{
    batch small = {.when = {around, around->world->time, step, 0}};
    for (size_t i = 0; i < islands->count; i++)
        if (size_of(&islands->groups[i]) < LARGE_ISLAND)
            FEM_PUSH(small.groups, &islands->groups[i]);
        else
            advance_island(&islands->groups[i], small.when);
    fem_parallel_for(around->world->team, small.groups.count, island_task, &small);
    free(small.groups.items);

    const fem_piece *failed = NULL;
    for (size_t i = islands->count; i-- > 0;) {
        fem_costs_add(costs, &islands->groups[i].costs);
        if (islands->groups[i].failed)
            failed = islands->groups[i].pieces[0];
    }
    return failed;
}
