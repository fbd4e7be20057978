#include "world/islands.h"

#include "model/snapshot.h"
#include "solve/island_solver.h"
#include "solve/study/explicit.h"
#include "world/fallbacks.h"
#include "world/step_control.h"

enum {
    MAX_HALVINGS = 5,
    /* An island with fewer tets or contacts than this is one task; a larger one gets the threads.
     */
    LARGE_ISLAND = 4 * SIM_PATCH_TETS,
};

/* A solve that ran out of iterations within this factor of its tolerance is not worth repeating. */
static const double ACCEPTED_FACTOR = 3;

/* A residual of 1, as large as the motion itself, is a failure. A fifth of that would ruin the next
 * step, and calls for the last resort. */
static const double FAILED_RESIDUAL = 1, LAST_RESORT_RESIDUAL = 0.2;

static uint32_t index_of(const sim_side *side, const sim_pieces *pieces)
{
    const sim_piece *piece = side->piece;
    return sim_side_moves(side) && piece->solver_index < pieces->count &&
                   pieces->items[piece->solver_index] == piece
               ? piece->solver_index
               : FEM_NONE;
}

/* They are copied only if they are out of order. */
static sim_contact *sort_contacts(const sim_contacts *contacts, const fem_groups *groups,
                                  sim_islands *islands)
{
    size_t count = groups->start[islands->count], ordered = 0;
    while (ordered < count && groups->members[ordered] == ordered)
        ordered++;
    if (count > 0 && ordered == count)
        return contacts->items;
    sim_contact *sorted = fem_pool_adopt(&islands->pool, fem_resize(NULL, count, sizeof *sorted));
    for (size_t c = 0; c < count; c++)
        sorted[c] = contacts->items[groups->members[c]];
    return sorted;
}

sim_islands sim_islands_find(sim_pieces *pieces, const sim_contacts *contacts)
{
    uint32_t *sets = fem_sets_new(pieces->count), *labels = FEM_NEW(uint32_t, contacts->count);
    for (uint32_t p = 0; p < pieces->count; p++)
        pieces->items[p]->solver_index = p;
    for (size_t c = 0; c < contacts->count; c++) {
        uint32_t a = index_of(&contacts->items[c].sides[0], pieces),
                 b = index_of(&contacts->items[c].sides[1], pieces);
        labels[c] = FEM_MIN(a, b);
        if (a != FEM_NONE && b != FEM_NONE)
            fem_sets_join(sets, a, b);
    }
    sim_islands islands = {.count = fem_sets_number(sets, pieces->count)};
    for (size_t c = 0; c < contacts->count; c++)
        if (labels[c] != FEM_NONE)
            labels[c] = sets[labels[c]];
    fem_groups by_piece = fem_groups_by_label(sets, pieces->count, islands.count);
    fem_groups by_contact = fem_groups_by_label(labels, contacts->count, islands.count);
    sim_piece **sorted_pieces = FEM_TAKE(&islands.pool, sim_piece *, pieces->count);
    sim_contact *sorted_contacts = sort_contacts(contacts, &by_contact, &islands);
    for (size_t p = 0; p < pieces->count; p++)
        sorted_pieces[p] = pieces->items[by_piece.members[p]];
    islands.items = FEM_TAKE(&islands.pool, sim_island, islands.count);
    for (size_t i = 0; i < islands.count; i++)
        islands.items[i] =
            (sim_island){.pieces = sorted_pieces + by_piece.start[i],
                         .piece_count = by_piece.start[i + 1] - by_piece.start[i],
                         .contacts = sorted_contacts + by_contact.start[i],
                         .contact_count = by_contact.start[i + 1] - by_contact.start[i]};
    fem_groups_free(&by_piece);
    fem_groups_free(&by_contact);
    fem_free(labels);
    fem_free(sets);
    return islands;
}

typedef struct {
    const sim_step_context *shared;
    double time, step;
    int depth; /* how often the world's step has been divided to get here */
} span;

static void advance_island(sim_island *island, span when);

/* Looks for contacts again in each part, in which the island may also fall apart. */
// NOLINTNEXTLINE(misc-no-recursion): at maximum MAX_HALVINGS deep
static void subdivide(sim_island *island, span when, sim_schedule schedule)
{
    const sim_world *world = when.shared->world;
    sim_pieces own = {island->pieces, island->piece_count, island->piece_count}, all = {0};
    /* In the world's order, so that each pair of shapes keeps its sides and its features. */
    for (size_t p = 0, d = 0; p < own.count || d < when.shared->kinematic.count;) {
        sim_piece *const *kinematic = when.shared->kinematic.items;
        bool first = d == when.shared->kinematic.count ||
                     (p < own.count && own.items[p]->body->index < kinematic[d]->body->index);
        FEM_PUSH(all, first ? own.items[p++] : kinematic[d++]);
    }
    sim_contact_generator generator = {when.shared->settings, &world->joints, sim_collision_new(),
                                       &world->threads,       &island->stats, .step = when.step};
    sim_contacts contacts = {0};
    span inner = {when.shared, when.time, 0, when.depth + 1};
    for (size_t part = 0; part < schedule.parts && !island->failed; part++) {
        inner.time += inner.step;
        inner.step = generator.step = sim_schedule_part(&schedule, part);
        double clock = fem_clock();
        generator.elapsed = inner.time - world->time;
        sim_generator_detect(&generator, all.items, all.count);
        sim_generator_contacts(&generator, &contacts);
        sim_islands islands = sim_islands_find(&own, &contacts);
        sim_stats_charge(&island->stats, SIM_TIME_DETECTION, &clock);
        for (size_t i = 0; i < islands.count; i++) {
            advance_island(&islands.items[i], inner);
            sim_stats_add(&island->stats, &islands.items[i].stats);
            island->failed |= islands.items[i].failed;
        }
        fem_pool_free(&islands.pool);
    }
    sim_collision_free(generator.collision);
    sim_generator_free(&generator);
    fem_free(contacts.items);
    fem_free(all.items);
}

static sim_outcome solve(sim_island *island, span when)
{
    return sim_island_solve(island->pieces, island->piece_count, island->contacts,
                            island->contact_count, when.shared->settings, when.time, when.step,
                            &when.shared->world->threads, &island->stats);
}

static void step_rigidly(sim_island *island, span when)
{
    island->stats.steps_stiffened++;
    sim_pieces stiffened = sim_island_stiffen(island);
    island->failed = !solve(island, when).converged;
    sim_island_unstiffen(&stiffened);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void advance_island(sim_island *island, span when)
{
    const sim_world *world = when.shared->world;
    sim_schedule schedule = {.parts = 1};
    if (when.depth == 0 && !when.shared->settings->is_static && !when.shared->settings->forced_step)
        schedule = sim_step_schedule(island, when.step);
    if (schedule.parts > 1) {
        subdivide(island, when, schedule);
        return;
    }
    if (when.shared->settings->integrator->explicit_method) {
        island->failed = !sim_explicit_advance(island, when.shared->settings, when.time, when.step,
                                               &world->threads);
        return;
    }
    if (when.depth > 0)
        sim_snapshot_take(island->pieces, island->piece_count, SIM_BEFORE_SUBSTEP);
    sim_outcome outcome = solve(island, when);
    bool good =
        outcome.converged || outcome.residual <= ACCEPTED_FACTOR * when.shared->settings->tolerance;
    island->stats.steps_near_tolerance += good && !outcome.converged;
    if (good)
        return;
    bool shortest = when.depth >= MAX_HALVINGS;
    bool last_resort =
        shortest && !(outcome.residual < LAST_RESORT_RESIDUAL) && !when.shared->settings->is_static;
    bool stiffen = (last_resort || !shortest) &&
                   sim_island_may_stiffen(island, when.shared->settings->step_length, last_resort);
    if (shortest) {
        island->stats.steps_unconverged++;
        if (isfinite(outcome.residual))
            island->stats.worst_residual = fem_max(island->stats.worst_residual, outcome.residual);
        island->failed = !(outcome.residual < FAILED_RESIDUAL);
        if (!stiffen)
            return;
    }
    sim_snapshot_restore(island->pieces, island->piece_count,
                         when.depth > 0 ? SIM_BEFORE_SUBSTEP : SIM_BEFORE_SOLVE);
    island->stats.steps_subdivided += !shortest;
    if (stiffen)
        step_rigidly(island, when);
    else
        subdivide(island, when, sim_schedule_even(2, when.step));
}

typedef struct {
    FEM_LIST(sim_island *) islands;
    span when;
} batch;

static void island_task(void *context, size_t index)
{
    const batch *small = context;
    advance_island(small->islands.items[index], small->when);
}

static size_t size_of(const sim_island *island)
{
    size_t size = 8 * island->contact_count;
    for (size_t p = 0; p < island->piece_count; p++)
        if (island->pieces[p]->flex)
            size += island->pieces[p]->flex->model->tet_count +
                    8 * island->pieces[p]->flex->model->face_count;
    return size;
}

const sim_piece *sim_islands_advance(const sim_step_context *shared, sim_islands *islands,
                                     double step, sim_stats *stats)
{
    batch small = {.when = {shared, shared->world->time, step, 0}};
    for (size_t i = 0; i < islands->count; i++)
        if (size_of(&islands->items[i]) < LARGE_ISLAND)
            FEM_PUSH(small.islands, &islands->items[i]);
        else
            advance_island(&islands->items[i], small.when);
    fem_parallel_for(&shared->world->threads, small.islands.count, island_task, &small);
    fem_free(small.islands.items);

    const sim_piece *failed = NULL;
    for (size_t i = islands->count; i-- > 0;) {
        sim_stats_add(stats, &islands->items[i].stats);
        if (islands->items[i].failed)
            failed = islands->items[i].pieces[0];
    }
    return failed;
}
