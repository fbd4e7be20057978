#include "constraint/dissection.h"

#include "constraint/contact_solver.h"

/* An island with this many pieces and coupled rows is halved, and again for each GROWTH times as
 * many. With fewer, the threads would mostly wait for each other. */
enum { MIN_PIECES = 32, MIN_ROWS = 1000, GROWTH = 6 };

/* Moves the pieces of a domain to its two children, which get equal shares of the rows. */
static void bisect(uint32_t *domains, uint32_t domain, const sim_island_solver *solver,
                   const uint32_t *row_counts)
{
    fem_indices members = {0};
    fem_aabb box = fem_aabb_empty();
    size_t total = 0;
    for (uint32_t m = 0; m < solver->body_count; m++)
        if (domains[m] == domain) {
            FEM_PUSH(members, m);
            box = fem_aabb_include(box, solver->bodies[m].piece->state.centre);
            total += row_counts[m];
        }
    fem_vec3 size = fem_aabb_size(box);
    int axis = size.y > size.x;
    axis = size.z > size.at[axis] ? 2 : axis;
    uint64_t *keys = FEM_NEW(uint64_t, members.count);
    for (size_t i = 0; i < members.count; i++) {
        double share =
            (solver->bodies[members.items[i]].piece->state.centre.at[axis] - box.low.at[axis]) /
            size.at[axis];
        keys[i] = share > 0 ? (uint64_t)(UINT16_MAX * fem_min(share, 1)) : 0;
    }
    uint32_t *order = fem_order_by_key(keys, members.count);
    for (size_t i = 0, before = 0; i < members.count; i++) {
        uint32_t m = members.items[order[i]];
        domains[m] = 2 * domain + 1 + (2 * before >= total);
        before += row_counts[m];
    }
    fem_free(order);
    fem_free(keys);
    fem_free(members.items);
}

/* The leaf of each piece; fem_free() it. */
static uint32_t *find_leaves(const sim_island_solver *solver, size_t depth)
{
    const sim_contact_solver *constraints = solver->constraints;
    uint32_t *domains = FEM_NEW(uint32_t, solver->body_count);
    if (depth == 0)
        return domains;
    uint32_t *row_counts = FEM_NEW(uint32_t, solver->body_count);
    for (const sim_contact_pair *pair = constraints->pairs;
         pair < constraints->pairs + constraints->pair_count; pair++)
        for (int s = 0; s < 2; s++)
            if (pair->pieces[s] != FEM_NONE)
                row_counts[pair->pieces[s]] += pair->end - pair->first;
    for (uint32_t domain = 0; domain + 1 < 1U << depth; domain++)
        bisect(domains, domain, solver, row_counts);
    fem_free(row_counts);
    return domains;
}

sim_dissection sim_dissection_new(const sim_island_solver *solver)
{
    const sim_contact_solver *constraints = solver->constraints;
    size_t depth = 0;
    for (size_t factor = 1;
         depth < SIM_MAX_DISSECTIONS && solver->body_count >= factor * MIN_PIECES &&
         constraints->coupled_count >= factor * MIN_ROWS;
         factor *= GROWTH)
        depth++;
    size_t count = ((size_t)2 << depth) - 1;
    uint32_t *leaves = find_leaves(solver, depth),
             *domains = FEM_NEW(uint32_t, constraints->pair_count);
    for (size_t p = 0; p < constraints->pair_count && depth > 0; p++) {
        const uint32_t *pieces = constraints->pairs[p].pieces;
        uint32_t first = FEM_MIN(pieces[0], pieces[1]), last = FEM_MAX(pieces[0], pieces[1]);
        uint32_t a = first == FEM_NONE ? 0 : leaves[first], b = last == FEM_NONE ? a : leaves[last];
        for (; a != b; b = (b - 1) / 2)
            a = (a - 1) / 2;
        domains[p] = a;
    }
    sim_dissection made = {depth, count,
                           fem_groups_by_label(domains, constraints->pair_count, count),
                           fem_groups_by_label(leaves, solver->body_count, count), solver->threads};
    fem_free(domains);
    fem_free(leaves);
    return made;
}

void sim_dissection_free(sim_dissection *dissection)
{
    fem_groups_free(&dissection->pairs);
    fem_groups_free(&dissection->pieces);
}

typedef struct {
    fem_task_function *task;
    void *context;
    size_t first;
} level;

static void level_task(void *context, size_t index)
{
    const level *own = context;
    own->task(own->context, own->first + index);
}

void sim_dissection_run(const sim_dissection *dissection, fem_task_function *task, void *context)
{
    for (size_t width = (size_t)1 << dissection->depth; width > 1; width /= 2)
        fem_parallel_for(dissection->threads, width, level_task,
                         &(level){task, context, width - 1});
    task(context, 0);
}
