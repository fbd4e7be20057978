#include "constraint/contact_solver.h"

enum { BATCHES_PER_TASK = 16 };

static int deforming_side(const sim_contact *contact)
{
    return contact->sides[0].node_count == 0;
}

static bool fits(const sim_contact *contact)
{
    const sim_side *sides = contact->sides;
    size_t nodes = sides[0].node_count + sides[1].node_count;
    const sim_piece *piece = sides[deforming_side(contact)].piece;
    return nodes > 0 && nodes <= SIM_DECOUPLED_NODES && contact->stiffness == 0 &&
           sim_body_is_shell(piece->body) && piece->motion_type != SIM_DYNAMIC &&
           (!sides[0].node_count || !sides[1].node_count || sides[0].piece == sides[1].piece);
}

void sim_decoupled_start(sim_island_solver *solver)
{
    sim_contact_solver *constraints = solver->constraints;
    const sim_contact *contacts = constraints->contacts;
    sim_decoupled_rows *decoupled = &constraints->decoupled;
    fem_indices ends = {0}; /* of the batches, from the last to the first */
    size_t first = constraints->count;
    for (; first > constraints->coupled_count && fits(&contacts[first - 1]); first--)
        if (ends.count == 0 || ends.items[ends.count - 1] - first == FEM_LANES ||
            !sim_same_pair(&contacts[first - 1], &contacts[first]))
            FEM_PUSH(ends, (uint32_t)first);
    *decoupled = (sim_decoupled_rows){
        first, ends.count, FEM_TAKE(&constraints->pool, sim_decoupled_batch, ends.count)};
    for (size_t b = 0; b < decoupled->count; b++) {
        decoupled->batches[b].first = (uint32_t)first;
        first = ends.items[ends.count - 1 - b];
        decoupled->batches[b].count = (uint32_t)first - decoupled->batches[b].first;
    }
    fem_free(ends.items);
}

static void load_lane(sim_decoupled_batch *batch, size_t lane,
                      const sim_contact_solver *constraints)
{
    const sim_contact *contact = &constraints->contacts[batch->first + lane];
    const sim_row_cache *cache = &constraints->caches[batch->first + lane];
    const sim_row *row = &constraints->rows[batch->first + lane];
    int own = deforming_side(contact);
    fem_float4 free_impulse = row->multiplier - row->normal_mass * (cache->rigid + cache->bias);
    for (int i = 0; i < 3; i++) {
        batch->free_impulse[i][lane] = free_impulse[i];
        batch->spent[i][lane] = cache->spent[i];
        for (int j = 0; j < 3; j++)
            batch->axes.at[i][j][lane] =
                constraints->turns[batch->first + lane].to_contact[own].column[j][i];
    }
    batch->mass[lane] = row->normal_mass;
    batch->friction[lane] = row->friction;
    batch->max_normal[lane] = row->max_normal;
    for (int s = 0, at = 0; s < 2; s++)
        for (size_t i = 0; i < contact->sides[s].node_count; i++, at++) {
            batch->nodes[lane][at] = contact->sides[s].nodes[i].node;
            batch->weights[lane][at] =
                contact->sides[s].nodes[i].weight * (s == own ? 1.0F : -1.0F);
        }
    batch->width = FEM_MAX(batch->width,
                           (uint32_t)(contact->sides[0].node_count + contact->sides[1].node_count));
    /* Unused entries have no weight. If all named one node, their additions would be serialised. */
    for (size_t at = contact->sides[0].node_count + contact->sides[1].node_count;
         at < SIM_DECOUPLED_NODES; at++)
        batch->nodes[lane][at] = batch->nodes[lane][0];
}

static void load_task(void *context, size_t task)
{
    sim_island_solver *solver = context;
    sim_decoupled_rows *decoupled = &solver->constraints->decoupled;
    size_t end = FEM_MIN((task + 1) * BATCHES_PER_TASK, decoupled->count);
    for (size_t b = task * BATCHES_PER_TASK; b < end; b++) {
        sim_decoupled_batch *batch = &decoupled->batches[b];
        const sim_contact *contact = &solver->constraints->contacts[batch->first];
        batch->solver_body =
            &solver->bodies[contact->sides[deforming_side(contact)].piece->solver_index];
        batch->is_self = contact->sides[0].piece == contact->sides[1].piece;
        for (size_t lane = 0; lane < batch->count; lane++)
            load_lane(batch, lane, solver->constraints);
    }
}

static void store_task(void *context, size_t task)
{
    sim_contact_solver *constraints = ((const sim_island_solver *)context)->constraints;
    size_t end = FEM_MIN((task + 1) * BATCHES_PER_TASK, constraints->decoupled.count);
    for (size_t b = task * BATCHES_PER_TASK; b < end; b++) {
        const sim_decoupled_batch *batch = &constraints->decoupled.batches[b];
        for (size_t lane = 0; lane < batch->count; lane++)
            constraints->rows[batch->first + lane].impulse = (fem_float4){
                batch->impulse[0][lane], batch->impulse[1][lane], batch->impulse[2][lane], 0};
    }
}

static size_t task_count(const sim_island_solver *solver)
{
    return sim_ceil_div(solver->constraints->decoupled.count, BATCHES_PER_TASK);
}

void sim_decoupled_load(sim_island_solver *solver)
{
    fem_parallel_for(solver->threads, task_count(solver), load_task, solver);
}

void sim_decoupled_store(sim_island_solver *solver)
{
    fem_parallel_for(solver->threads, task_count(solver), store_task, solver);
}
