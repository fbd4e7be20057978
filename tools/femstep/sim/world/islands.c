#include "world/islands.h"

#include "model/snapshot.h"

enum {
    /* An island with fewer tets or contacts than this is one task; a larger one gets the threads.
     */
    LARGE_ISLAND = 4 * SIM_PATCH_TETS,
};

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

sim_islands sim_islands_find(sim_pieces *pieces, const sim_contacts *contacts,
                             const sim_contacts *links)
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
    for (const sim_contact *link = links->items; link < links->items + links->count; link++)
        fem_sets_join(sets, index_of(&link->sides[0], pieces), index_of(&link->sides[1], pieces));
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

void sim_islands_free(sim_islands *islands)
{
    fem_pool_free(&islands->pool);
    *islands = (sim_islands){0};
}

void sim_islands_renew(sim_islands *islands, sim_pieces *pieces, const sim_contacts *contacts,
                       const sim_contacts *links)
{
    sim_islands old = *islands;
    *islands = sim_islands_find(pieces, contacts, links);
    for (uint32_t i = 0; i < islands->count; i++) {
        sim_island *island = &islands->items[i];
        const sim_island *was = old.count > 0 ? &old.items[island->pieces[0]->island] : NULL;
        island->stands = was && was->stands;
        for (size_t p = 0; p < island->piece_count; p++) {
            island->pieces[p]->island = i;
            island->pieces[p]->impulses.count *= island->stands;
        }
        if (island->stands) {
            island->strayed = was->strayed;
            island->trouble = was->trouble;
        } else {
            sim_snapshot_take(island->pieces, island->piece_count, SIM_BEFORE_SOLVE);
        }
    }
    sim_islands_free(&old);
}

void sim_islands_reject(sim_islands *islands, const sim_piece *piece)
{
    if (sim_piece_is_awake(piece))
        islands->items[piece->island].stands = false;
}

void sim_islands_for_standing(const sim_islands *islands,
                              void (*copy)(sim_piece *const *, size_t, sim_snapshot_level),
                              sim_snapshot_level level)
{
    for (size_t i = 0; i < islands->count; i++)
        if (islands->items[i].stands)
            copy(islands->items[i].pieces, islands->items[i].piece_count, level);
}

typedef struct {
    FEM_LIST(sim_island *) islands;
    const sim_step_context *shared;
    double step;
} batch;

static void island_task(void *context, size_t index)
{
    const batch *small = context;
    sim_island_advance(small->islands.items[index], small->shared, small->step);
}

static size_t size_of(const sim_island *island)
{
    size_t size = 8 * island->contact_count;
    for (size_t p = 0; p < island->piece_count; p++)
        if (island->pieces[p]->flex)
            size += sim_points_per_tet(island->pieces[p]->flex->model) *
                        island->pieces[p]->flex->model->tet_count +
                    8 * island->pieces[p]->flex->model->face_count;
    return size;
}

/* A crack may pass between the points of a hinge or a slider. Its rows then read pieces that they
 * do not join, and which another island may be moving. */
static bool straddles_crack(const sim_joint *joint)
{
    bool parted = false;
    if (!sim_joint_holds(joint) || joint->kind == FEM_GLUE_JOINT)
        return false;
    for (size_t i = 2; i < 2 * joint->points.count; i++)
        parted |= sim_anchor_piece(&joint->points.items[i / 2].ends[i % 2]) !=
                  sim_anchor_piece(&joint->points.items->ends[i % 2]);
    return parted;
}

const sim_piece *sim_islands_advance(const sim_step_context *shared, sim_islands *islands,
                                     double step, sim_stats *stats)
{
    batch small = {.shared = shared, .step = step};
    /* Islands share the obstacles, and looking for contacts changes the collider of one that has
     * vertices of its own. */
    bool shares = false;
    for (size_t p = 0; p < shared->kinematic.count; p++)
        shares |= shared->kinematic.items[p]->flex || shared->kinematic.items[p]->body->animation;
    for (size_t j = 0; j < shared->world->joints.count; j++)
        shares |= straddles_crack(&shared->world->joints.items[j]);
    for (size_t i = 0; i < islands->count; i++)
        if (islands->items[i].stands)
            continue;
        else if (size_of(&islands->items[i]) < LARGE_ISLAND && !shares)
            FEM_PUSH(small.islands, &islands->items[i]);
        else
            sim_island_advance(&islands->items[i], shared, step);
    fem_parallel_for(&shared->world->threads, small.islands.count, island_task, &small);
    fem_free(small.islands.items);

    const sim_piece *failed = NULL;
    for (size_t i = islands->count; i-- > 0;) {
        sim_stats_add(stats, &islands->items[i].stats);
        islands->items[i].stands = true;
        if (islands->items[i].failed)
            failed = islands->items[i].pieces[0];
    }
    return failed;
}

bool sim_islands_link(const sim_step_context *shared, sim_islands *islands, sim_contacts *links,
                      sim_stats *stats)
{
    sim_pieces all = {0};
    fem_indices groups = {0};
    bool any = false;
    for (uint32_t i = 0; i < islands->count; i++)
        any |= islands->items[i].strayed;
    if (!any || islands->count < 2)
        return false;
    for (uint32_t i = 0; i < islands->count; i++)
        for (size_t p = 0; p < islands->items[i].piece_count; p++) {
            FEM_PUSH(all, islands->items[i].pieces[p]);
            FEM_PUSH(groups, islands->items[i].strayed ? i + 2 : 1);
        }
    sim_settings settings = *shared->settings;
    settings.has_floor = false;
    const sim_world *world = shared->world;
    sim_contact_generator generator = {&settings,       &world->joints, world->collision,
                                       &world->threads, stats,          .step = 0};
    sim_contacts found = sim_generator_overlaps(&generator, &all, groups.items);
    size_t known = links->count;
    for (const sim_contact *contact = found.items; contact < found.items + found.count; contact++) {
        sim_piece *a = contact->sides[0].piece, *b = contact->sides[1].piece;
        if (!(-contact->gap.x >
              fem_max(a->allowed_depth, b->allowed_depth) * sim_contact_deep(contact)))
            continue;
        FEM_PUSH(*links, (sim_contact){.sides = {{.piece = a}, {.piece = b}}});
        sim_islands_reject(islands, a);
        sim_islands_reject(islands, b);
    }
    sim_contacts_free(&found);
    fem_free(groups.items);
    fem_free(all.items);
    return links->count > known;
}
