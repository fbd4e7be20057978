#include "contact/coupling.h"

enum { BATCHES_PER_TASK = 16 };

static int deforming_side(const fem_contact *contact)
{
    return contact->sides[0].node_count == 0;
}

static bool fits(const fem_contact *contact)
{
    const fem_side *sides = contact->sides;
    size_t nodes = sides[0].node_count + sides[1].node_count;
    const fem_piece *piece = sides[deforming_side(contact)].piece;
    return nodes > 0 && nodes <= FEM_LONE_NODES && contact->stiffness == 0 && piece->member->kind &&
           piece->freedom != FEM_FLOATING &&
           (!sides[0].node_count || !sides[1].node_count || sides[0].piece == sides[1].piece);
}

void fem_lone_start(fem_island *island)
{
    fem_coupling *coupling = island->coupling;
    const fem_contact *contacts = coupling->contacts;
    fem_lone_rows *lone = &coupling->lone;
    fem_indices ends = {0}; /* of the batches, from the last to the first */
    size_t first = coupling->count;
    for (; first > coupling->linked_count && fits(&contacts[first - 1]); first--)
        if (ends.count == 0 || ends.items[ends.count - 1] - first == FEM_LANES ||
            !fem_same_pair(&contacts[first - 1], &contacts[first]))
            FEM_PUSH(ends, (uint32_t)first);
    *lone =
        (fem_lone_rows){first, ends.count, FEM_TAKE(&coupling->pool, fem_lone_batch, ends.count)};
    for (size_t b = 0; b < lone->count; b++) {
        lone->batches[b].first = (uint32_t)first;
        first = ends.items[ends.count - 1 - b];
        lone->batches[b].count = (uint32_t)first - lone->batches[b].first;
    }
    free(ends.items);
}

static void pose_lane(fem_lone_batch *batch, size_t lane, const fem_coupling *coupling)
{
    const fem_contact *contact = &coupling->contacts[batch->first + lane];
    const fem_link *link = &coupling->links[batch->first + lane];
    const fem_row *row = &coupling->rows[batch->first + lane];
    int own = deforming_side(contact);
    fem_float4 unmoved = row->anchor - row->normal_mass * (link->rigid + link->bias);
    for (int i = 0; i < 3; i++) {
        batch->unmoved[i][lane] = unmoved[i];
        batch->spent[i][lane] = link->spent[i];
        for (int j = 0; j < 3; j++)
            batch->axes.at[i][j][lane] = link->to_contact[own].column[j][i];
    }
    batch->mass[lane] = row->normal_mass;
    batch->friction[lane] = row->friction;
    for (int s = 0, at = 0; s < 2; s++)
        for (size_t i = 0; i < contact->sides[s].node_count; i++, at++) {
            batch->nodes[lane][at] = contact->sides[s].nodes[i];
            batch->weights[lane][at] = contact->sides[s].weights[i] * (s == own ? 1.0F : -1.0F);
        }
    batch->width =
        FEM_MAX(batch->width, contact->sides[0].node_count + contact->sides[1].node_count);
    /* Spare places add nothing to a node; if all named the same, each would wait for the last. */
    for (size_t at = contact->sides[0].node_count + contact->sides[1].node_count;
         at < FEM_LONE_NODES; at++)
        batch->nodes[lane][at] = batch->nodes[lane][0];
}

static void pose_task(void *context, size_t task)
{
    const fem_island *island = context;
    const fem_lone_rows *lone = &island->coupling->lone;
    size_t end = FEM_MIN((task + 1) * BATCHES_PER_TASK, lone->count);
    for (size_t b = task * BATCHES_PER_TASK; b < end; b++) {
        fem_lone_batch *batch = &lone->batches[b];
        const fem_contact *contact = &island->coupling->contacts[batch->first];
        batch->mover = &island->movers[contact->sides[deforming_side(contact)].piece->slot];
        batch->folds = contact->sides[0].piece == contact->sides[1].piece;
        for (size_t lane = 0; lane < batch->count; lane++)
            pose_lane(batch, lane, island->coupling);
    }
}

static void report_task(void *context, size_t task)
{
    const fem_coupling *coupling = ((const fem_island *)context)->coupling;
    size_t end = FEM_MIN((task + 1) * BATCHES_PER_TASK, coupling->lone.count);
    for (size_t b = task * BATCHES_PER_TASK; b < end; b++) {
        const fem_lone_batch *batch = &coupling->lone.batches[b];
        for (size_t lane = 0; lane < batch->count; lane++)
            coupling->rows[batch->first + lane].impulse = (fem_float4){
                batch->impulse[0][lane], batch->impulse[1][lane], batch->impulse[2][lane], 0};
    }
}

static size_t task_count(const fem_island *island)
{
    return (island->coupling->lone.count + BATCHES_PER_TASK - 1) / BATCHES_PER_TASK;
}

void fem_lone_pose(fem_island *island)
{
    fem_parallel_for(island->team, task_count(island), pose_task, island);
}

void fem_lone_report(fem_island *island)
{
    fem_parallel_for(island->team, task_count(island), report_task, island);
}
