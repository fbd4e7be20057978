/* XPBD as it is published, under --iterations, and otherwise restarted until it converges.
 *
 * The published method starts from the free flight of the nodes with no stress, and its answer is
 * not the stage's: constraints turn while they push. A restart begins with each tet's present
 * stress and moves the nodes by what is then out of balance, so it comes to rest only at the true
 * answer. Its nodes are made heavier, so that a few sweeps can settle them. */
#include "solvers/xpbd.h"

#include "contact/coupling.h"
#include "mechanics/colouring.h"
#include "solvers/descent.h"
#include "solvers/nodal.h"
#include "solvers/operations.h"

#include <string.h>

enum { PATIENCE = 200, RESTART_SWEEPS = 2, PICKS_PER_TASK = 16 };
enum { CONTACT_ROUNDS = 4, MOST_RETREATS = 8 };

/* In a restart a node's inertia is raised by this share of its stiffness. */
static const double BALLAST = 1.0 / 8;

/* The tets by colours, in each of which they share no node. */
typedef struct {
    size_t colour_count;
    uint32_t *starts;
    fem_pick *picks;
} colouring;

typedef struct {
    fem_island *island;
    const fem_mover *mover;
    fem_constraints constraints;
    fem_multipliers *multipliers;
    fem_float4 *pulled; /* how far the constraints have moved each node */
    fem_float4 *move;   /* scratch */

    fem_constraint_function *visit;
    size_t first, end; /* the picks being visited */
} xpbd;

static const colouring *colour(fem_piece *piece)
{
    const fem_elements *elements = &piece->solid->elements;
    size_t count = elements->tet_count;
    colouring *plan = FEM_TAKE(&piece->pool, colouring, 1);
    uint32_t *colours = FEM_NEW(uint32_t, count);
    fem_indices waiting = {0};
    for (uint32_t t = 0; t < count; t++)
        FEM_PUSH(waiting, t);
    plan->colour_count = fem_colouring_greedy(
        colours, &waiting, (const uint32_t *)elements->corners, piece->solid->node_count, NULL);
    fem_groups tets = fem_groups_by_label(colours, count, plan->colour_count);
    plan->starts = FEM_TAKE(&piece->pool, uint32_t, plan->colour_count + 1);
    plan->picks = FEM_TAKE(&piece->pool, fem_pick, count / FEM_LANES + plan->colour_count);
    for (uint32_t c = 0, made = 0; c < plan->colour_count; plan->starts[++c] = made)
        for (size_t i = tets.start[c]; i < tets.start[c + 1]; i += FEM_LANES)
            plan->picks[made++] = fem_pick_run(tets.members, i, tets.start[c + 1], count);
    fem_groups_free(&tets);
    free(waiting.items);
    free(colours);
    return plan;
}

static void *start(fem_island *island, const fem_mover *mover, fem_pool *pool)
{
    fem_solid *solid = mover->piece->solid;
    if (!solid->plan)
        solid->plan = colour(mover->piece);
    const colouring *plan = solid->plan;
    xpbd *work = FEM_TAKE(pool, xpbd, 1);
    *work = (xpbd){island,
                   mover,
                   {solid->elements.law, fem_tets_list(mover->piece, pool), solid->z,
                    FEM_TAKE(pool, float, solid->node_count), fem_nodal_pins(solid, pool)},
                   FEM_TAKE(pool, fem_multipliers, plan->starts[plan->colour_count]),
                   .pulled = FEM_TAKE(pool, fem_float4, solid->node_count),
                   .move = FEM_TAKE(pool, fem_float4, solid->node_count)};
    return work;
}

static void visit_task(void *context, size_t index)
{
    const xpbd *work = context;
    const colouring *plan = work->mover->piece->solid->plan;
    size_t first = work->first + index * PICKS_PER_TASK;
    for (size_t p = first; p < FEM_MIN(first + PICKS_PER_TASK, work->end); p++)
        work->visit(&work->constraints, &plan->picks[p], &work->multipliers[p]);
}

static void sweep(xpbd *work, fem_constraint_function *visit, bool backward, double cost)
{
    const fem_solid *solid = work->mover->piece->solid;
    const colouring *plan = solid->plan;
    work->visit = visit;
    for (size_t i = 0; i < plan->colour_count; i++) {
        size_t c = backward ? plan->colour_count - 1 - i : i;
        work->first = plan->starts[c];
        work->end = plan->starts[c + 1];
        fem_parallel_for(work->island->team,
                         (work->end - work->first + PICKS_PER_TASK - 1) / PICKS_PER_TASK,
                         visit_task, work);
    }
    work->island->costs->operations += cost * (double)solid->elements.tet_count;
}

static void hold_pins(const xpbd *work)
{
    const fem_solid *solid = work->mover->piece->solid;
    for (size_t p = 0; p < solid->pin_count; p++)
        if ((solid->pins[p].axes & 7) == 7)
            work->constraints.yields[solid->pins[p].node] = 0;
}

/* Inverse inertia, with `ballast` times each node's stiffness, and its contacts if `tied`. */
static void weigh(const xpbd *work, double ballast, bool tied)
{
    const fem_solid *solid = work->mover->piece->solid;
    float *yields = work->constraints.yields;
    for (size_t n = 0; n < solid->node_count; n++) {
        const fem_float4 *block = solid->elements.diagonal[n].column;
        yields[n] = (float)(1 / (solid->inertia * solid->masses[n] +
                                 ballast * (block[0][0] + block[1][1] + block[2][2]) / 3));
    }
    for (size_t i = 0; tied && i < work->mover->ties.count; i++) {
        const fem_tie *tie = &work->mover->ties.items[i];
        double stiffness = sqrt(fem_mat_dot(tie->fine, tie->fine));
        if (!work->constraints.free[tie->node])
            yields[tie->node] = (float)(1 / (1 / yields[tie->node] + stiffness));
    }
    hold_pins(work);
}

static void restart(void *context, fem_float4 *move, double taken)
{
    (void)taken;
    xpbd *work = context;
    const fem_solid *solid = work->mover->piece->solid;
    weigh(work, BALLAST, true);
    work->constraints.z = solid->z;
    sweep(work, FEM_DISPATCH(fem_constraints_load), false, FEM_COST_CONSTRAINT_LOAD);
    for (size_t n = 0; n < solid->node_count; n++)
        move[n] = solid->z[n] - work->constraints.yields[n] * solid->gradient[n];
    work->constraints.z = move;
    for (int s = 0; s < RESTART_SWEEPS; s++)
        sweep(work, FEM_DISPATCH(fem_constraints_project), s % 2, FEM_COST_CONSTRAINT);
    for (size_t n = 0; n < solid->node_count; n++)
        move[n] -= solid->z[n];
}

/* How far a node is from where its contacts and the constraints so far would have it. */
static fem_float4 imbalance(const xpbd *work, size_t n)
{
    const fem_solid *solid = work->mover->piece->solid;
    return solid->target[n] + work->pulled[n] - solid->z[n] +
           solid->pushes[n] / ((float)solid->inertia * solid->masses[n]);
}

static void aim_nodes(const xpbd *work)
{
    const fem_solid *solid = work->mover->piece->solid;
    for (size_t n = 0; n < solid->node_count; n++)
        work->move[n] = imbalance(work, n);
    fem_nodal_confine(work->mover->piece, work->move);
    weigh(work, 0, true);
    for (size_t n = 0; n < solid->node_count; n++)
        work->move[n] *= (float)solid->inertia * solid->masses[n] * work->constraints.yields[n];
    fem_nodal_confine(work->mover->piece, work->move);
}

/* Takes that share of the moves. Returns how steeply the energy then falls along them. */
static double move_nodes(fem_island *island, xpbd *const *works, double share)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_solid *solid = fem_island_solid(island, s);
        for (size_t n = 0; n < solid->node_count; n++)
            solid->z[n] = fem_float4_add_scaled(solid->z[n], (float)share, works[s]->move[n]);
    }
    if (island->coupling && share != 0)
        fem_coupling_respond(island);
    double fall = 0;
    for (size_t s = 0; s < island->solids.count && island->coupling; s++) {
        const fem_solid *solid = fem_island_solid(island, s);
        for (size_t n = 0; n < solid->node_count; n++)
            fall += solid->rate * solid->inertia * solid->masses[n] *
                    fem_float4_sum(imbalance(works[s], n) * works[s]->move[n]);
    }
    return fall;
}

/* The contacts' part of an iteration, with the tets' forces held; at first also the free flight. */
static void balance_nodes(fem_island *island, xpbd *const *works)
{
    fem_ties_collect(island);
    for (size_t s = 0; s < island->solids.count; s++)
        aim_nodes(works[s]);
    double fall = move_nodes(island, works, 0), length = 1, end = move_nodes(island, works, 1);
    for (int tries = 0; tries < MOST_RETREATS && fall > 0 && end < -fall / 4; tries++) {
        double shorter = length * fem_clamp(fall / (fall - end), 0.02, 0.8);
        end = move_nodes(island, works, shorter - length);
        length = shorter;
    }
}

/* Returns the sum of mass times the square of what the sweep moved. */
static double project(xpbd *work)
{
    const fem_solid *solid = work->mover->piece->solid;
    weigh(work, 0, false);
    memcpy(work->move, solid->z, solid->node_count * sizeof *work->move);
    sweep(work, FEM_DISPATCH(fem_constraints_project), false, FEM_COST_CONSTRAINT);
    double sum = 0;
    for (size_t n = 0; n < solid->node_count; n++) {
        fem_float4 moved = solid->z[n] - work->move[n];
        work->pulled[n] += moved;
        sum += solid->masses[n] * fem_float4_sum(moved * moved);
    }
    return sum;
}

static fem_outcome solve_plainly(fem_island *island)
{
    fem_pool pool = {0};
    xpbd **works = FEM_TAKE(&pool, xpbd *, island->solids.count);
    for (size_t s = 0; s < island->solids.count; s++)
        works[s] = start(island, &island->movers[island->solids.items[s]], &pool);
    fem_outcome outcome = {.converged = true};
    for (double most = 0; outcome.iterations < island->settings->iterations; outcome.iterations++) {
        for (int round = 0; round < (island->coupling ? CONTACT_ROUNDS : 1); round++)
            balance_nodes(island, works);
        double moved = 0;
        for (size_t s = 0; s < island->solids.count; s++)
            moved += project(works[s]);
        most = fem_max(most, moved);
        outcome.residual = most == 0 ? 0 : sqrt(moved / most);
        fem_island_charge(island, FEM_TIME_SEARCH);
        if (island->coupling)
            fem_coupling_respond(island);
    }
    for (int round = 0; round < CONTACT_ROUNDS && island->coupling; round++)
        balance_nodes(island, works);
    fem_pool_free(&pool);
    fem_stage_gradient(island, true); /* which finds where it flows */
    return outcome;
}

fem_outcome fem_solve_xpbd(fem_island *island)
{
    if (island->settings->iterations > 0)
        return solve_plainly(island);
    return fem_descend(island, &(fem_proposer){start, restart, PATIENCE, .conjugates = true});
}
